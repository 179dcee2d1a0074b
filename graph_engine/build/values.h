#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "gannet/array.h"
#include "gannet/graph_builder.h"

// Feature values on their way to a stored graph: packed as they were given, and encoded as they
// are stored.
namespace gannet::internal {

using ValueVisitor = absl::FunctionRef<void(const FeatureValue&)>;

int64_t CountOf(const FeatureValue& value);

// Throws if it is infinite, too large, or removed before it is created. Returns whether one of its
// numbers is missing, which is to say NaN.
bool CheckValue(const FeatureValue& value);

// Appends one item's values, at least one, by feature and creation time. After a throw, `packed`
// is as it was.
void PackValues(std::span<const FeatureValue> values, std::vector<std::byte>& packed);
// Null has no values.
void UnpackValues(const std::byte* packed, ValueVisitor visit);
void UnpackFeature(const std::byte* packed, int feature, ValueVisitor visit);

// One feature of the nodes or the edges. `read` is thread-safe, and gives an item's values by
// creation time, in any dtype and in dense or sparse form.
struct FeatureSource {
  FeatureInfo info;
  std::function<void(uint64_t item, ValueVisitor visit)> read;
};

// A value as it is stored. Sparse ones have no zeros, and their indices ascend.
struct Record {
  Time created = kAlways;
  Time removed = kNever;
  std::span<const std::byte> indices;
  std::span<const std::byte> values;
};

class Encoder {
 public:
  explicit Encoder(const FeatureInfo& info) : info_(info) {}

  // Valid until the next call, and while `value` is. Throws if it does not suit the feature.
  Record Encode(const FeatureValue& value);

  // Unless the feature is temporal there is exactly one, even if no value was given.
  void ForEachRecord(const FeatureSource& source, uint64_t item,
                     absl::FunctionRef<void(const Record&)> visit);

 private:
  void CheckLabel(const FeatureValue& value) const;
  std::span<const std::byte> Converted(const FeatureValue& value);
  void Scatter(const FeatureValue& value, std::span<const std::byte> numbers);

  const FeatureInfo& info_;
  Array<std::byte> missing_;
  std::vector<int64_t> order_;
  std::vector<std::byte> converted_;
  std::vector<std::byte> indices_;
  std::vector<std::byte> values_;
};

// The numbers of a value, in `into`.
std::span<double> AsDoubles(const FeatureValue& value, std::vector<double>& into);

}  // namespace gannet::internal
