#include "datasets/import/table/schema_inference.h"

#include <algorithm>
#include <set>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

constexpr int64_t kLeastUnixTime = 100'000'000;  // 1973, in seconds.

bool IsNumber(std::string_view cell, Decimal decimal) {
  if (decimal != Decimal::kDetect) return ParseQuantity(cell, decimal).has_value();
  return IsNumber(cell, Decimal::kPoint) || IsNumber(cell, Decimal::kComma);
}

bool IsBinary(std::string_view cell) {
  const int64_t number = ParseInteger(cell).value_or(-1);
  return number == 0 || number == 1 || IsMissing(cell) || ParseBoolean(cell).has_value();
}

bool IsUnixTime(std::string_view cell) {
  return ParseNumber(cell, Decimal::kPoint).value_or(0) >= kLeastUnixTime;
}

template <class Key>
Key Commonest(const std::map<Key, size_t>& counts, Key otherwise) {
  const auto count = [](const auto& entry) { return entry.second; };
  return counts.empty() ? otherwise : std::ranges::max_element(counts, {}, count)->first;
}

template <class Key>
void AddCounts(const std::map<Key, size_t>& from, std::map<Key, size_t>& to) {
  for (const auto& [key, count] : from) to[key] += count;
}

}  // namespace

ValueKind KindOf(std::string_view cell, Decimal decimal) {
  if (IsMissing(cell)) return ValueKind::kMissing;
  if (ParseInteger(cell) && (decimal != Decimal::kPoint || !cell.ends_with(",0"))) {
    return ValueKind::kInteger;
  }
  if (IsNumber(cell, decimal)) return ValueKind::kNumber;
  if (cell.size() > 1 && ParseBoolean(cell)) return ValueKind::kBoolean;
  if (IsDate(cell)) return ValueKind::kDate;
  if (IsWordList(cell)) return ValueKind::kSet;
  std::vector<std::string_view> items;
  SplitVector(cell, items);
  // NumPy prints a long vector with "..." in it. That is a list, and a wrong one.
  const auto numeric = [](std::string_view item) {
    return IsNumber(item, Decimal::kDetect) || item == "..." || item == "nan";
  };
  return !items.empty() && std::ranges::all_of(items, numeric) ? ValueKind::kList
                                                               : ValueKind::kText;
}

void TypeSurvey::Add(std::string_view cell) {
  const ValueKind kind = KindOf(cell, decimal_);
  evidence_.empty &= cell.empty();
  evidence_.all_digits &= !cell.empty() && cell.find_first_not_of("-0123456789") == cell.npos;
  evidence_.binary = evidence_.binary && IsBinary(cell);
  evidence_.unix_times = evidence_.unix_times && IsUnixTime(cell);
  evidence_.directions = evidence_.directions && Simplified(cell).ends_with("directed");
  if (kind != ValueKind::kMissing) AddFilled(cell, kind);
}

void TypeSurvey::AddFilled(std::string_view cell, ValueKind kind) {
  ++kinds_[kind];
  evidence_.all_integers = evidence_.all_integers && ParseWholeNumber(cell).has_value();
  evidence_.all_commas &= cell.find(',') != cell.npos;
  if (kind == ValueKind::kInteger || kind == ValueKind::kNumber) {
    if (const Decimal mark = MarkOf(WithoutUnit(cell)); mark != Decimal::kDetect) ++marks_[mark];
  } else if (kind == ValueKind::kDate) {
    if (const DateOrder order = OrderOf(cell); order != DateOrder::kUnknown) ++orders_[order];
  } else if (kind == ValueKind::kList) {
    std::vector<std::string_view> items;
    SplitVector(cell, items);
    ++widths_[items.size()];
  } else if (IsMissingNumber(cell)) {
    ++missing_numbers_;
  }
}

void TypeSurvey::Add(const TypeSurvey& other) {
  for (bool ColumnType::* const holds :
       {&ColumnType::empty, &ColumnType::all_integers, &ColumnType::all_digits,
        &ColumnType::all_commas, &ColumnType::binary, &ColumnType::unix_times,
        &ColumnType::directions}) {
    evidence_.*holds &= other.evidence_.*holds;
  }
  AddCounts(other.kinds_, kinds_);
  AddCounts(other.widths_, widths_);
  AddCounts(other.marks_, marks_);
  AddCounts(other.orders_, orders_);
  missing_numbers_ += other.missing_numbers_;
}

// The kind of at least half of the cells that are not missing, or else text.
ValueKind TypeSurvey::CommonKind() const {
  std::map<ValueKind, size_t> counts = kinds_;
  counts[ValueKind::kText] -= missing_numbers_;
  size_t filled = 0;
  for (const auto& [kind, count] : counts) filled += count;
  if (filled == 0) return missing_numbers_ > 0 ? ValueKind::kText : ValueKind::kMissing;
  const auto most = [&](size_t count) { return 2 * count >= filled; };
  if (most(counts[ValueKind::kList])) return ValueKind::kList;
  if (most(counts[ValueKind::kInteger])) return ValueKind::kInteger;
  if (most(counts[ValueKind::kInteger] + counts[ValueKind::kNumber])) return ValueKind::kNumber;
  // Yes, no and maybe are three categories.
  if (counts[ValueKind::kBoolean] + counts[ValueKind::kInteger] == filled)
    return ValueKind::kBoolean;
  if (most(counts[ValueKind::kDate])) return ValueKind::kDate;
  if (most(counts[ValueKind::kSet])) return ValueKind::kSet;
  return ValueKind::kText;
}

ColumnType TypeSurvey::Type() const {
  ColumnType type = evidence_;
  type.kind = CommonKind();
  type.all_integers &= type.kind != ValueKind::kMissing;
  type.mark = Commonest(marks_, Decimal::kDetect);
  type.order = Commonest(orders_, DateOrder::kUnknown);
  if (type.kind == ValueKind::kList) type.width = Commonest<size_t>(widths_, 1);
  return type;
}

ColumnType InferType(std::span<const SampleRow> rows, size_t column, Decimal decimal) {
  TypeSurvey survey(decimal);
  std::set<std::string_view> seen;
  bool distinct = true;
  for (const SampleRow& row : rows) {
    survey.Add(row[column]);
    distinct = distinct && seen.insert(row[column]).second;
  }
  ColumnType type = survey.Type();
  type.distinct = distinct;
  type.dictionary = !rows.empty() && rows[0][column].starts_with('{');
  return type;
}

}  // namespace gannet::internal
