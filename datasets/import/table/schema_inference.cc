#include "datasets/import/table/schema_inference.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

bool IsNumber(std::string_view cell, Decimal decimal) {
  if (decimal != Decimal::kDetect) return ParseNumber(cell, decimal).has_value();
  return IsNumber(cell, Decimal::kPoint) || IsNumber(cell, Decimal::kComma);
}

}  // namespace

CellKind KindOf(std::string_view cell, Decimal decimal) {
  if (IsMissing(cell)) return CellKind::kMissing;
  if (ParseInteger(cell) && (decimal != Decimal::kPoint || !cell.ends_with(",0"))) {
    return CellKind::kInteger;
  }
  if (IsNumber(cell, decimal)) return CellKind::kNumber;
  if (cell.size() > 1 && ParseBoolean(cell)) return CellKind::kBoolean;
  if (ParseDate(cell)) return CellKind::kDate;
  std::vector<std::string_view> items;
  SplitVector(cell, items);
  // NumPy prints a long vector with "..." in it. That is a list, and a wrong one.
  const auto numeric = [](std::string_view item) {
    return IsNumber(item, Decimal::kDetect) || item == "...";
  };
  return !items.empty() && std::ranges::all_of(items, numeric) ? CellKind::kList : CellKind::kText;
}

Profile::Profile(std::span<const SampleRow> rows, size_t column, Decimal decimal) {
  std::map<CellKind, size_t> kinds;
  std::map<size_t, size_t> widths;
  std::array<size_t, 3> marks{};
  std::set<std::string_view> seen;
  std::vector<std::string_view> items;
  size_t filled = 0;
  for (const SampleRow& row : rows) {
    const std::string_view cell = row[column];
    const CellKind own = KindOf(cell, decimal);
    empty &= cell.empty();
    all_integers &= own == CellKind::kInteger;
    all_digits &= !cell.empty() && cell.find_first_not_of("-0123456789") == std::string_view::npos;
    distinct = distinct && seen.insert(cell).second;
    if (own == CellKind::kMissing) continue;
    ++filled;
    ++kinds[own];
    all_commas &= cell.find(',') != std::string_view::npos;
    if (own == CellKind::kInteger || own == CellKind::kNumber)
      ++marks[static_cast<int>(MarkOf(cell))];
    if (own == CellKind::kList) {
      SplitVector(cell, items);
      ++widths[items.size()];
    }
  }
  if (filled == 0) return;
  const size_t points = marks[static_cast<int>(Decimal::kPoint)];
  const size_t commas = marks[static_cast<int>(Decimal::kComma)];
  if (points + commas > 0) mark = points >= commas ? Decimal::kPoint : Decimal::kComma;

  const size_t integers = kinds[CellKind::kInteger];
  const size_t numbers = integers + kinds[CellKind::kNumber];
  const auto most = [&](size_t count) { return 2 * count >= filled; };
  kind = CellKind::kText;
  if (most(kinds[CellKind::kList])) {
    kind = CellKind::kList;
    list_width =
        std::ranges::max_element(widths, {}, [](const auto& at) { return at.second; })->first;
  } else if (most(numbers)) {
    kind = most(integers) ? CellKind::kInteger : CellKind::kNumber;
  } else if (most(kinds[CellKind::kBoolean])) {
    kind = CellKind::kBoolean;
  } else if (most(kinds[CellKind::kDate])) {
    kind = CellKind::kDate;
  }
}

}  // namespace gannet::internal
