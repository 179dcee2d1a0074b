#include "graph_engine/build/edge_values.h"

#include <algorithm>
#include <deque>

#include "base/fail.h"
#include "base/quoted.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kSummed = uint64_t{1} << 63;

using Bytes = std::vector<std::byte>;

std::vector<std::tuple<Time, Time, Bytes, Bytes>> Stored(const FeatureSource& source,
                                                         uint64_t handle) {
  std::vector<std::tuple<Time, Time, Bytes, Bytes>> records;
  Encoder(source.info).ForEachRecord(source, handle, [&](const Record& record) {
    records.emplace_back(record.created, record.removed,
                         Bytes(record.indices.begin(), record.indices.end()),
                         Bytes(record.values.begin(), record.values.end()));
  });
  return records;
}

bool IsSummable(const FeatureInfo& feature) {
  return feature.kind != FeatureKind::kString && feature.classes.empty() && !HoldsTimes(feature) &&
         feature.name != "label";
}

}  // namespace

EdgeValues::EdgeValues(const Scratch& scratch, std::vector<FeatureSource> given)
    : given_(std::move(given)), sums_(scratch) {}

std::strong_ordering EdgeValues::Compare(uint64_t a, uint64_t b) const {
  if (a == b) return std::strong_ordering::equal;
  for (const FeatureSource& source : given_) {
    if (const auto order = Stored(source, a) <=> Stored(source, b); std::is_neq(order))
      return order;
  }
  return std::strong_ordering::equal;
}

void EdgeValues::Sum::Add(uint64_t handle) {
  std::vector<double> numbers;
  for (int feature = 0; feature < std::ssize(values_.given_); ++feature) {
    const FeatureSource& source = values_.given_[feature];
    source.read(handle, [&](const FeatureValue& value) {
      Total& total = totals_[{feature, value.created, value.removed}];
      if (!IsSummable(source.info)) {
        Require(total.kept.empty() || std::ranges::equal(total.kept, value.bytes),
                "their values of ", Quoted(source.info.name),
                " differ and cannot be summed; use --merge first");
        total.kept.assign(value.bytes.begin(), value.bytes.end());
        total.dtype = value.dtype;
        return;
      }
      AsDoubles(value, numbers);
      for (int64_t i = 0; i < std::ssize(numbers); ++i) {
        total.numbers[value.indices.empty() ? i : value.indices[i]] += numbers[i];
      }
    });
  }
}

uint64_t EdgeValues::Sum::Finish() {
  if (totals_.empty()) return 0;
  std::deque<std::pair<std::vector<int64_t>, std::vector<double>>> rows;
  std::vector<FeatureValue> sums;
  for (const auto& [key, total] : totals_) {
    auto& [indices, numbers] = rows.emplace_back();
    for (const auto& [index, number] : total.numbers) {
      indices.push_back(index);
      numbers.push_back(number);
    }
    FeatureValue& sum = sums.emplace_back(FeatureValue{.dtype = total.dtype, .bytes = total.kept});
    if (!numbers.empty()) sum = FeatureValue::Numbers(0, numbers, indices);
    std::tie(sum.feature, sum.created, sum.removed) = key;
    CheckValue(sum);
  }
  Bytes packed;
  PackValues(sums, packed);
  totals_.clear();
  const std::lock_guard lock(values_.mutex_);
  values_.sums_.Append(packed);
  return kSummed | (values_.sums_.size() - packed.size());
}

std::vector<FeatureSource> EdgeValues::Seal() {
  sums_.Seal();
  if (sums_.size() == 0) return given_;
  std::vector<FeatureSource> sources;
  sources.reserve(given_.size());
  for (int feature = 0; feature < std::ssize(given_); ++feature) {
    const auto read = [this, feature](uint64_t handle, ValueVisitor visit) {
      if (handle < kSummed) return given_[feature].read(handle, visit);
      UnpackFeature(sums_.View().data() + (handle - kSummed), feature, visit);
    };
    sources.push_back({given_[feature].info, read});
  }
  return sources;
}

}  // namespace gannet::internal
