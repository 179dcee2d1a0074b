#pragma once

#include <memory>
#include <string_view>

#include "columnar/column_values.h"
#include "datasets/import/table/schema.h"
#include "datasets/import/table/table_column.h"

// Arrow's values as TableColumns. Each means what it would mean if it were written in CSV.
namespace gannet::internal {

// How the text of a column's cells is parsed.
struct CellReading {
  const ColumnType& type;  // Borrowed by the column.
  Decimal decimal;
  bool text_ids;
  std::string_view separator;  // If not empty, the text of a list is its items with this between.
};

// These borrow `values` and `text`.
std::unique_ptr<TableColumn> NewArrowColumn(const ColumnValues& values, const CellReading& reading);
// Every row has this text. If it is empty, they are all missing.
std::unique_ptr<TableColumn> NewConstantColumn(std::string_view text, const CellReading& reading);

}  // namespace gannet::internal
