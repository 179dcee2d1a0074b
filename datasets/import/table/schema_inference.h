#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/options.h"

namespace gannet::internal {

struct SampleRow {
  std::vector<std::string> cells;
  uint32_t line = 0;  // From 0.
  uint32_t next_line = 0;

  std::string_view operator[](size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

enum class CellKind : uint8_t { kMissing, kInteger, kNumber, kBoolean, kList, kDate, kText };
CellKind KindOf(std::string_view cell, Decimal decimal = Decimal::kDetect);

// What one column's cells are like in some rows. Most of them decide, so that a stray cell is an
// error at its own line and does not change the column's meaning.
struct Profile {
  Profile(std::span<const SampleRow> rows, size_t column, Decimal decimal = Decimal::kDetect);

  bool empty = true;  // Not even a missing value is written out.
  CellKind kind = CellKind::kMissing;
  bool all_integers = true;
  bool all_digits = true;  // As 007 is, but not 7.0.
  bool distinct = true;
  bool all_commas = true;
  size_t list_width = 0;
  Decimal mark = Decimal::kDetect;

  bool numeric() const { return kind >= CellKind::kInteger && kind <= CellKind::kList; }
};

}  // namespace gannet::internal
