#pragma once

#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "datasets/import/table/table_column.h"

namespace gannet::internal {

// These read the first number of a value.
double FirstNumber(const FeatureValue& value);
// Throws kInvalidArgument unless it is a whole number that fits.
int64_t FirstInteger(const FeatureValue& value);
std::string FirstNumberAsText(const FeatureValue& value);

// A column of binary numbers, or of lists of them. NaN is a missing value. A subclass only says
// where a row's numbers are.
class NumberColumn : public TableColumn {
 public:
  virtual FeatureValue Numbers(size_t row) = 0;

  std::string_view AsText(size_t row) override;
  bool AsInteger(size_t row, int64_t& id) override;
  std::string_view AsName(size_t row) override;
  float AsNumber(size_t row) override;
  std::optional<bool> AsBoolean(size_t row) override;
  std::optional<Time> AsTime(size_t row) override;
  List AsList(size_t row) override;
  std::optional<FeatureValue> AsArray(size_t row) override { return Numbers(row); }

 private:
  std::string text_;
  std::vector<double> item_values_;  // Of the list that was read last.
  std::unique_ptr<TableColumn> items_;
};

// Numbers in memory, which it borrows. Each row has `width` of them.
template <class T>
class SpanColumn final : public NumberColumn {
 public:
  explicit SpanColumn(std::span<const T> values, size_t width = 1)
      : values_(values), width_(width) {}

  FeatureValue Numbers(size_t row) override {
    return FeatureValue::Numbers(0, values_.subspan(row * width_, width_));
  }
  bool AsInteger(size_t row, int64_t& id) override {
    if constexpr (std::is_same_v<T, int64_t>) {
      id = values_[row * width_];
      return true;
    } else {
      return NumberColumn::AsInteger(row, id);
    }
  }
  float AsNumber(size_t row) override { return static_cast<float>(values_[row * width_]); }

 private:
  std::span<const T> values_;
  size_t width_;
};

}  // namespace gannet::internal
