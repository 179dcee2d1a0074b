#pragma once

#include <string>
#include <vector>

#include "datasets/import/formats/arrow/part_set.h"
#include "datasets/import/table/table_source.h"

// Finds the columns of a table from the schemas of all its parts, and from its first rows.
namespace gannet::internal {

struct SurveyedColumn {
  ColumnKey key;
  ColumnarField declared;
  Field field;
  Decimal decimal = Decimal::kPoint;  // In the text of its cells.
  size_t parts = 0;                   // That have it.
  std::string refusal;                // If not empty, why it can only be ignored.
};

struct TableSurvey {
  std::vector<SurveyedColumn> columns;
  ColumnarFormat format = ColumnarFormat::kParquet;  // Of the first part.
  bool has_rows = false;
};

// Columns are matched by name. Only the parts of an edge table must all have the same.
TableSurvey SurveyTable(PartSet& parts, const TableRequest& request);

}  // namespace gannet::internal
