#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/table/schema.h"

// Finds the types of columns that are written as text.
namespace gannet::internal {

struct SampleRow {
  std::vector<std::string> cells;
  uint32_t line = 0;  // From 0.
  uint32_t next_line = 0;

  std::string_view operator[](size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

ValueKind KindOf(std::string_view cell, Decimal decimal = Decimal::kDetect);

// Most of the cells decide the kind, so that a stray cell is an error at its own line and does not
// change the column's meaning.
ColumnType InferType(std::span<const SampleRow> rows, size_t column,
                     Decimal decimal = Decimal::kDetect);

}  // namespace gannet::internal
