#include "datasets/import/table/number_column.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "graph_engine/build/values.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

template <class T>
T LoadFirst(const FeatureValue& value) {
  T number;
  std::memcpy(&number, value.bytes.data(), sizeof(number));
  return number;
}

template <class T>
T FirstAs(const FeatureValue& value) {
  if (value.dtype == DTypeOf<T>()) return LoadFirst<T>(value);
  T number;
  const Converter convert = ConverterFor(value.dtype, DTypeOf<T>());
  convert(value.bytes.data(), reinterpret_cast<std::byte*>(&number), 1);
  return number;
}

bool HoldsFloats(const FeatureValue& value) { return value.dtype >= DType::kFloat16; }

}  // namespace

// These two take a short cut for the dtypes of a usual sparse matrix.
double FirstNumber(const FeatureValue& value) {
  if (value.dtype == DType::kFloat32) return LoadFirst<float>(value);
  return FirstAs<double>(value);
}

int64_t FirstInteger(const FeatureValue& value) {
  if (value.dtype == DType::kInt32) return LoadFirst<int32_t>(value);
  if (HoldsFloats(value)) {
    const double number = FirstNumber(value);
    Require(number == std::trunc(number), number, " is not a whole number");
  }
  return FirstAs<int64_t>(value);
}

std::string FirstNumberAsText(const FeatureValue& value) {
  if (value.dtype == DType::kUInt64) return std::to_string(FirstAs<uint64_t>(value));
  if (!HoldsFloats(value)) return std::to_string(FirstAs<int64_t>(value));
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), FirstNumber(value)).ptr};
}

std::string_view NumberColumn::AsText(size_t row) {
  text_ = FirstNumberAsText(Numbers(row));
  return text_;
}

bool NumberColumn::AsInteger(size_t row, int64_t& id) {
  const FeatureValue value = Numbers(row);
  if (value.dtype == DType::kUInt64 && FirstAs<uint64_t>(value) > INT64_MAX) return false;
  id = FirstInteger(value);
  return true;
}

std::string_view NumberColumn::AsName(size_t row) {
  int64_t id = 0;
  if (!AsInteger(row, id)) return AsText(row);
  text_ = std::to_string(id);
  return text_;
}

float NumberColumn::AsNumber(size_t row) { return static_cast<float>(FirstNumber(Numbers(row))); }

std::optional<bool> NumberColumn::AsBoolean(size_t row) {
  const int64_t flag = FirstInteger(Numbers(row));
  Require(flag == 0 || flag == 1, flag, " is not true or false");
  return flag == 1;
}

std::optional<Time> NumberColumn::AsTime(size_t row) {
  Time time = 0;
  return AsInteger(row, time) ? std::optional(time) : std::nullopt;
}

TableColumn::List NumberColumn::AsList(size_t row) {
  items_ = std::make_unique<SpanColumn<double>>(AsDoubles(Numbers(row), item_values_));
  return {*items_, item_values_.size()};
}

}  // namespace gannet::internal
