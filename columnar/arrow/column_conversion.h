#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>

#include "columnar/column_values.h"

namespace gannet::internal {

ColumnarField DescribeArrowField(const arrow::Field& field);

// These take an array that is valid, and whose type is supported.
ColumnValues ConvertArrowColumn(const arrow::Array& array);

struct ColumnSize {
  int64_t cells = 0;
  int64_t text_bytes = 0;  // Of the strings among them.
};
ColumnSize SizeOfArrowColumn(const arrow::Array& array);

}  // namespace gannet::internal
