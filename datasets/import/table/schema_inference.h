#pragma once

#include <cstdint>
#include <map>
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

// Finds a column's type from its cells, in any order. Most of the cells decide the kind, so that a
// stray cell is an error at its own line and does not change the column's meaning.
class TypeSurvey {
 public:
  explicit TypeSurvey(Decimal decimal) : decimal_(decimal) {}

  void Add(std::string_view cell);
  void Add(const TypeSurvey& other);
  // All but `distinct` and `dictionary`.
  ColumnType Type() const;

 private:
  void AddFilled(std::string_view cell, ValueKind kind);
  ValueKind CommonKind() const;

  Decimal decimal_;
  ColumnType evidence_{.empty = true,
                       .all_integers = true,
                       .all_digits = true,
                       .all_commas = true,
                       .binary = true,
                       .unix_times = true,
                       .directions = true};
  // How many cells have each. Missing ones have none.
  std::map<ValueKind, size_t> kinds_;
  std::map<size_t, size_t> widths_;
  std::map<Decimal, size_t> marks_;
  std::map<DateOrder, size_t> orders_;
  size_t missing_numbers_ = 0;  // Those of the text cells that are gaps, if the rest are numbers.
};

ColumnType InferType(std::span<const SampleRow> rows, size_t column,
                     Decimal decimal = Decimal::kDetect);

}  // namespace gannet::internal
