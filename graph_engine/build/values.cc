#include "graph_engine/build/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/fail.h"
#include "graph_engine/dtype.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

// After it come the two times if `timed`, the indices, and the bytes, padded to 8.
struct PackedHeader {
  uint32_t bytes;
  uint32_t indices;
  int32_t feature;
  DType dtype;
  bool timed;
  bool last;
};
static_assert(sizeof(PackedHeader) == 16);

constexpr size_t Padded(size_t bytes) { return (bytes + 7) / 8 * 8; }

bool IsTimed(const FeatureValue& value) {
  return value.created != kAlways || value.removed != kNever;
}

void Extend(std::vector<std::byte>& to, std::span<const std::byte> bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

}  // namespace

int64_t CountOf(const FeatureValue& value) { return std::ssize(value.bytes) / SizeOf(value.dtype); }

bool CheckValue(const FeatureValue& value) {
  const int64_t count = CountOf(value);
  Require(count * SizeOf(value.dtype) == std::ssize(value.bytes),
          "the bytes are not a whole number of values");
  Require(value.bytes.size() + value.indices.size_bytes() <= kMaxValueBytes,
          "a value may take up to ", kMaxValueBytes, " bytes");
  Require(value.created <= value.removed, "it is removed before it is created");
  if (AllFinite(value.dtype, value.bytes.data(), count)) return false;
  thread_local std::vector<double> numbers;
  for (const double number : AsDoubles(value, numbers)) {
    Require(!std::isinf(number), "a number is infinite");
  }
  return true;
}

void PackValues(std::span<const FeatureValue> values, std::vector<std::byte>& packed) {
  const auto key = [](const FeatureValue& value) {
    return std::pair(value.feature, value.created);
  };
  std::vector<FeatureValue> sorted;
  if (!std::ranges::is_sorted(values, {}, key)) {
    sorted.assign(values.begin(), values.end());
    std::ranges::sort(sorted, {}, key);
    values = sorted;
  }
  Require(std::ranges::adjacent_find(values, {}, key) == values.end(),
          "a feature has two values for the same time");
  for (const FeatureValue& value : values) {
    const std::array header{PackedHeader{static_cast<uint32_t>(value.bytes.size()),
                                         static_cast<uint32_t>(value.indices.size()), value.feature,
                                         value.dtype, IsTimed(value), &value == &values.back()}};
    const std::array times{value.created, value.removed};
    Extend(packed, std::as_bytes(std::span(header)));
    if (IsTimed(value)) Extend(packed, std::as_bytes(std::span(times)));
    Extend(packed, std::as_bytes(value.indices));
    Extend(packed, value.bytes);
    packed.resize(Padded(packed.size()));
  }
}

void UnpackValues(const std::byte* packed, ValueVisitor visit) {
  while (packed != nullptr) {
    const auto& header = *reinterpret_cast<const PackedHeader*>(packed);
    const auto* words = reinterpret_cast<const int64_t*>(packed + sizeof(header));
    FeatureValue value{header.feature, header.dtype};
    if (header.timed) {
      value.created = *words++;
      value.removed = *words++;
    }
    value.indices = {words, header.indices};
    value.bytes = {reinterpret_cast<const std::byte*>(words + header.indices), header.bytes};
    visit(value);
    packed = header.last ? nullptr : value.bytes.data() + Padded(header.bytes);
  }
}

void UnpackFeature(const std::byte* packed, int feature, ValueVisitor visit) {
  UnpackValues(packed, [&](const FeatureValue& value) {
    if (value.feature == feature) visit(value);
  });
}

std::span<double> AsDoubles(const FeatureValue& value, std::vector<double>& into) {
  into.resize(CountOf(value));
  ConverterFor(value.dtype, DType::kFloat64)(
      value.bytes.data(), reinterpret_cast<std::byte*>(into.data()), std::ssize(into));
  return into;
}

Record Encoder::Encode(const FeatureValue& value) {
  const int64_t count = CountOf(value);
  Require(info_.temporal || !IsTimed(value), "it has a time, but the feature is not temporal");
  if (info_.kind == FeatureKind::kString) {
    Require(value.dtype == DType::kUInt8 && value.indices.empty(),
            "it has numbers, but the feature is a string");
    return {value.created, value.removed, {}, value.bytes};
  }
  Require(!value.indices.empty() || count <= info_.width, "it has ", count,
          " numbers, and the width is ", info_.width);
  Require(value.indices.empty() || std::ssize(value.indices) == count, "it has ", count,
          " numbers and ", value.indices.size(), " indices");
  if (!info_.classes.empty()) CheckLabel(value);
  const std::span<const std::byte> numbers = Converted(value);
  if (info_.kind == FeatureKind::kDense && value.indices.empty() && count == info_.width) {
    return {value.created, value.removed, {}, numbers};
  }
  Scatter(value, numbers);
  Require(indices_.size() + values_.size() <= kMaxValueBytes, "a value may take up to ",
          kMaxValueBytes, " bytes");
  return {value.created, value.removed, indices_, values_};
}

void Encoder::CheckLabel(const FeatureValue& value) const {
  Require(CountOf(value) == info_.width && value.indices.empty(), "a label is ", info_.width,
          info_.width == 1 ? " number" : " numbers");
  const auto choices = static_cast<double>(info_.width == 1 ? info_.classes.size() : 2);
  thread_local std::vector<double> labels;
  for (const double label : AsDoubles(value, labels)) {
    Require(label >= -1 && label < choices && label == static_cast<int>(label), "the label ", label,
            " is neither -1 nor a whole number below ", choices);
  }
}

std::span<const std::byte> Encoder::Converted(const FeatureValue& value) {
  if (value.dtype == info_.dtype) return value.bytes;
  converted_.resize(CountOf(value) * SizeOf(info_.dtype));
  ConverterFor(value.dtype, info_.dtype)(value.bytes.data(), converted_.data(), CountOf(value));
  return converted_;
}

void Encoder::Scatter(const FeatureValue& value, std::span<const std::byte> numbers) {
  const int64_t size = SizeOf(info_.dtype);
  const bool dense = info_.kind == FeatureKind::kDense;
  const auto index_of = [&](int64_t i) { return value.indices.empty() ? i : value.indices[i]; };
  order_.resize(numbers.size() / size);
  std::iota(order_.begin(), order_.end(), 0);
  if (!std::ranges::is_sorted(value.indices)) std::ranges::sort(order_, {}, index_of);
  indices_.clear();
  values_.assign(dense ? info_.width * size : 0, std::byte{0});
  int64_t previous = -1;
  for (const int64_t i : order_) {
    const int64_t index = index_of(i);
    RequireInRange("an index", index, 0, info_.width - 1);
    Require(index != previous, "it has the index ", index, " twice");
    previous = index;
    const std::span<const std::byte> number = numbers.subspan(i * size, size);
    if (dense) {
      std::memcpy(values_.data() + index * size, number.data(), size);
    } else if (!IsZero(info_.dtype, number.data())) {
      Extend(indices_, std::as_bytes(std::span(&index, 1)).first(IndexBytes(info_)));
      Extend(values_, number);
    }
  }
}

void Encoder::ForEachRecord(const FeatureSource& source, uint64_t item,
                            absl::FunctionRef<void(const Record&)> visit) {
  bool given = false;
  source.read(item, [&](const FeatureValue& value) {
    given = true;
    visit(Encode(value));
  });
  if (given || info_.temporal) return;
  if (info_.kind == FeatureKind::kDense && missing_.empty()) missing_ = MissingRow(info_);
  visit({.values = missing_});
}

}  // namespace gannet::internal
