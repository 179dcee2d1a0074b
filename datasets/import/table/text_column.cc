#include "datasets/import/table/text_column.h"

#include <cmath>
#include <limits>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

// Among integer ids, these are accidents rather than names.
bool IsStrayId(std::string_view id) {
  const std::string word = Simplified(id);
  // Such as 1.2E+15 or 90'000, which a spreadsheet has reformatted.
  const bool formatted =
      ParseNumber(id, Decimal::kPoint) && id.find_first_not_of("+-0123456789") != id.npos;
  return IsMissingNumber(id) || word == "total" || word == "sum" || word == "inf" || formatted ||
         id.find_first_of("#([") == 0 || id.find_first_of(" ,\t") != id.npos;
}

// A short cut for ParseInteger, since most ids and times are just a few digits. Returns false for
// anything else.
bool ReadPlainDigits(std::string_view cell, int64_t& value) {
  constexpr size_t kMostDigits = 18;  // So many cannot overflow.
  if (cell.empty() || cell.size() > kMostDigits || cell[0] == '0') return false;
  int64_t sum = 0;
  for (const char c : cell) {
    if (c < '0' || c > '9') return false;
    sum = 10 * sum + (c - '0');
  }
  value = sum;
  return true;
}

// The value of a cell that is not a finite number, or else the reason why it has none.
[[gnu::noinline]] float UnusualNumber(std::string_view cell, bool infinite) {
  if (IsMissingNumber(cell)) return std::numeric_limits<float>::quiet_NaN();
  if (infinite) RefuseCell(cell, "is infinite, or too large for 32 bits");
  if (const std::optional<bool> flag = ParseBoolean(cell); flag && cell.size() > 1) {
    return *flag ? 1 : 0;
  }
  if (ParseQuantity(cell, Decimal::kPoint) || ParseQuantity(cell, Decimal::kComma)) {
    RefuseCell(cell, kWhichMark);
  }
  RefuseCell(cell,
             "is not a number; if the column holds something else, pass --column-kinds "
             "NAME=category, and to leave it out, pass --ignore-columns");
}

}  // namespace

struct TextColumn::Items {
  std::vector<std::string_view> cells;
  TextColumn column;
};

TextColumn::TextColumn(const ColumnType& type, const std::string_view* cells, size_t stride,
                       Decimal decimal, bool text_ids)
    : type_(type), cells_(cells), stride_(stride), decimal_(decimal), text_ids_(text_ids) {}
TextColumn::TextColumn(TextColumn&&) noexcept = default;
TextColumn::~TextColumn() = default;

bool TextColumn::AsInteger(size_t row, int64_t& id) {
  if (ReadPlainDigits(AsText(row), id)) return true;
  const std::optional<int64_t> number = ParseWholeNumber(AsText(row));
  if (number) id = *number;
  return number.has_value();
}

std::string_view TextColumn::AsName(size_t row) {
  const std::string_view cell = AsText(row);
  if (cell.empty()) {
    RefuseCell(cell, "should hold an id; if the row has other cells, check --separator");
  }
  if (text_ids_ || (type_.kind != ValueKind::kInteger && !type_.all_integers)) return cell;
  if (int64_t id = 0; ReadPlainDigits(cell, id)) return cell;
  if (const std::optional<int64_t> id = ParseWholeNumber(cell)) {
    // pandas writes 7.0 for 7 where a column has gaps.
    name_ = std::to_string(*id);
    return name_;
  }
  if (IsStrayId(cell)) {
    RefuseCell(cell,
               "is not an integer, as the other ids are; if it is a node's name, pass --text-ids");
  }
  return cell;
}

float TextColumn::AsNumber(size_t row) {
  const std::string_view cell = AsText(row);
  if (float plain = 0; ReadPlainFloat(cell, decimal_, plain)) return plain;
  const std::optional<double> number = ParseQuantity(cell, decimal_);
  if (number && std::isfinite(static_cast<float>(*number))) return static_cast<float>(*number);
  return UnusualNumber(cell, /*infinite=*/number.has_value());
}

std::optional<bool> TextColumn::AsBoolean(size_t row) {
  const std::string_view cell = AsText(row);
  if (IsMissing(cell)) return std::nullopt;
  if (const std::optional<bool> flag = ParseBoolean(cell)) return flag;
  const double number = ParseNumber(cell, Decimal::kDetect).value_or(-1);
  if (number != 0 && number != 1) RefuseCell(cell, "is not true, false, 1 or 0");
  return number == 1;
}

std::optional<Time> TextColumn::AsTime(size_t row) {
  const std::string_view cell = AsText(row);
  if (!type_.numeric()) {
    if (const std::optional<Time> time = ParseDate(cell, type_.order)) return time;
  }
  if (type_.kind == ValueKind::kDate) return std::nullopt;
  if (Time time = 0; AsInteger(row, time)) return time;
  // Only of Unix time is it safe to drop the fraction.
  const double time = ParseNumber(cell, decimal_).value_or(0);
  if (time > 1e8 && time < 1e15) return static_cast<Time>(time);
  return std::nullopt;
}

TableColumn::List TextColumn::AsList(size_t row) {
  if (items_ == nullptr) {
    items_ = std::make_unique<Items>(Items{{}, TextColumn(type_, nullptr, 1, decimal_)});
  }
  const std::string_view cell = AsText(row);
  if (IsMissing(cell)) {
    items_->cells.assign(type_.width, cell);
  } else {
    SplitVector(cell, items_->cells);
  }
  items_->column.cells_ = items_->cells.data();
  return {items_->column, items_->cells.size()};
}

std::span<const std::string_view> TextColumn::AsSet(size_t row) {
  set_.clear();
  if (!IsMissing(AsText(row))) SplitSet(AsText(row), set_);
  return set_;
}

}  // namespace gannet::internal
