#include "datasets/import/table/schema_inference.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

constexpr int64_t kLeastUnixTime = 100'000'000;  // 1973, in seconds.

bool IsNumber(std::string_view cell, Decimal decimal) {
  if (decimal != Decimal::kDetect) return ParseNumber(cell, decimal).has_value();
  return IsNumber(cell, Decimal::kPoint) || IsNumber(cell, Decimal::kComma);
}

bool IsBinary(std::string_view cell) {
  const int64_t number = ParseInteger(cell).value_or(-1);
  return number == 0 || number == 1 || IsMissing(cell) || ParseBoolean(cell).has_value();
}

bool IsUnixTime(std::string_view cell) {
  return ParseNumber(cell, Decimal::kPoint).value_or(0) >= kLeastUnixTime;
}

// The kind of at least half of the cells that are not missing, or else text.
ValueKind CommonKind(std::map<ValueKind, size_t>& counts, size_t filled) {
  const auto most = [&](size_t count) { return 2 * count >= filled; };
  if (most(counts[ValueKind::kList])) return ValueKind::kList;
  if (most(counts[ValueKind::kInteger])) return ValueKind::kInteger;
  if (most(counts[ValueKind::kInteger] + counts[ValueKind::kNumber])) return ValueKind::kNumber;
  if (most(counts[ValueKind::kBoolean])) return ValueKind::kBoolean;
  if (most(counts[ValueKind::kDate])) return ValueKind::kDate;
  return ValueKind::kText;
}

}  // namespace

ValueKind KindOf(std::string_view cell, Decimal decimal) {
  if (IsMissing(cell)) return ValueKind::kMissing;
  if (ParseInteger(cell) && (decimal != Decimal::kPoint || !cell.ends_with(",0"))) {
    return ValueKind::kInteger;
  }
  if (IsNumber(cell, decimal)) return ValueKind::kNumber;
  if (cell.size() > 1 && ParseBoolean(cell)) return ValueKind::kBoolean;
  if (ParseDate(cell)) return ValueKind::kDate;
  std::vector<std::string_view> items;
  SplitVector(cell, items);
  // NumPy prints a long vector with "..." in it. That is a list, and a wrong one.
  const auto numeric = [](std::string_view item) {
    return IsNumber(item, Decimal::kDetect) || item == "...";
  };
  return !items.empty() && std::ranges::all_of(items, numeric) ? ValueKind::kList
                                                               : ValueKind::kText;
}

ColumnType InferType(std::span<const SampleRow> rows, size_t column, Decimal decimal) {
  ColumnType type{.empty = true,
                  .all_integers = true,
                  .all_digits = true,
                  .all_commas = true,
                  .distinct = true,
                  .binary = true,
                  .unix_times = true,
                  .dictionary = !rows.empty() && rows[0][column].starts_with('{')};
  std::map<ValueKind, size_t> kinds;
  std::map<size_t, size_t> widths;
  std::array<size_t, 3> marks{};
  std::set<std::string_view> seen;
  std::vector<std::string_view> items;
  size_t filled = 0;
  for (const SampleRow& row : rows) {
    const std::string_view cell = row[column];
    const ValueKind kind = KindOf(cell, decimal);
    type.empty &= cell.empty();
    type.all_integers &= kind == ValueKind::kInteger;
    type.all_digits &= !cell.empty() && cell.find_first_not_of("-0123456789") == cell.npos;
    type.distinct = type.distinct && seen.insert(cell).second;
    type.binary = type.binary && IsBinary(cell);
    type.unix_times = type.unix_times && IsUnixTime(cell);
    if (kind == ValueKind::kMissing) continue;
    ++filled;
    ++kinds[kind];
    type.all_commas &= cell.find(',') != cell.npos;
    if (kind == ValueKind::kInteger || kind == ValueKind::kNumber) {
      ++marks[static_cast<int>(MarkOf(cell))];
    } else if (kind == ValueKind::kList) {
      SplitVector(cell, items);
      ++widths[items.size()];
    }
  }
  if (filled == 0) return type;

  const size_t points = marks[static_cast<int>(Decimal::kPoint)];
  const size_t commas = marks[static_cast<int>(Decimal::kComma)];
  if (points + commas > 0) type.mark = points >= commas ? Decimal::kPoint : Decimal::kComma;
  type.kind = CommonKind(kinds, filled);
  if (type.kind == ValueKind::kList) {
    const auto count = [](const auto& entry) { return entry.second; };
    type.width = std::ranges::max_element(widths, {}, count)->first;
  }
  return type;
}

}  // namespace gannet::internal
