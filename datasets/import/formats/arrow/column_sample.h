#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "columnar/column_values.h"
#include "datasets/import/table/schema_inference.h"

namespace gannet::internal {

// The first values of a column. A file declares less than the importer asks: not whether ids are
// distinct, how long a list is, or whether strings hold dates. So those are inferred as for CSV.
class ColumnSample {
 public:
  void Add(const ColumnValues& values, size_t row);
  void AddText(std::string_view cell);

  // Whether anything but nulls and empty lists was added.
  bool has_value() const { return has_value_; }
  static bool IsValue(const ColumnValues& values, size_t row);

  // `decimal` is the mark in its text.
  Field Describe(const ColumnarField& declared, Decimal decimal) const;

 private:
  ColumnType TypeOfLists(const ColumnarField& declared) const;

  std::vector<SampleRow> cells_;
  std::map<size_t, size_t> list_sizes_;  // How often each occurs.
  bool has_value_ = false;
};

}  // namespace gannet::internal
