#include "datasets/import/table/cell_parsing.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "datasets/import/table/schema.h"

namespace gannet::internal {
namespace {

constexpr size_t kLongestNumber = 400;

bool IsOneOf(std::string_view cell, std::initializer_list<std::string_view> words) {
  const auto lower = [](char c) { return absl::ascii_tolower(c); };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower); });
}

[[gnu::always_inline]] inline std::optional<double> ParsePlain(std::string_view cell, char mark) {
  double value = 0;
  const char* const end = cell.data() + cell.size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      end - cell.size(), end, value, fast_float::parse_options(fast_float::general, mark));
  return error != std::errc::invalid_argument && stop == end ? std::optional(value) : std::nullopt;
}

// Whether it is like "12,345,678": thousands set apart by `mark`.
bool IsGrouped(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits[0] == '0') return false;
  for (size_t i = 0; i < digits.size(); ++i) {
    const bool gap = (digits.size() - i) % 4 == 0;
    if (gap ? digits[i] != mark : !absl::ascii_isdigit(digits[i])) return false;
  }
  return true;
}

// With a plus, a typographic minus or marks between thousands. Few cells come here.
[[gnu::noinline]] std::optional<double> ParseDecorated(std::string_view cell, char mark) {
  if (cell.size() > kLongestNumber) return std::nullopt;
  std::string text = absl::StrReplaceAll(
      std::string(cell), {{"\u2212", "-"}, {"\u00a0", "'"}, {"\u202f", "'"}, {"\u2019", "'"}});
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  for (const char group : {mark == '.' ? ',' : '.', '\''}) {
    const size_t whole = std::min(text.find(mark), text.size());
    if (IsGrouped(std::string_view(text).substr(0, whole), group) &&
        text.find(group, whole) == std::string_view::npos) {
      std::erase(text, group);
    }
  }
  return ParsePlain(text, mark);
}

std::optional<double> ParseWithMark(std::string_view cell, char mark) {
  const std::optional<double> value = ParsePlain(cell, mark);
  return value ? value : ParseDecorated(cell, mark);
}

// What stands between quotes of either kind. A backslash and the character after it stay as they
// are.
void SplitAtQuotes(std::string_view list, std::vector<std::string_view>& items) {
  for (size_t open = list.find_first_of("'\""); open < list.size();) {
    size_t close = open + 1;
    while (close < list.size() && list[close] != list[open]) close += list[close] == '\\' ? 2 : 1;
    items.push_back(list.substr(open + 1, close - open - 1));
    open = list.find_first_of("'\"", close + 1);
  }
}

}  // namespace

std::string_view Trim(std::string_view text) {
  while (!text.empty() && !(IsPlain(text.front()) && IsPlain(text.back()))) {
    const size_t size = text.size();
    for (const std::string_view blank : {" ", "\t", "\n", "\xc2\xa0", "\xef\xbb\xbf"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
    if (text.size() == size) break;
  }
  return text;
}

bool IsMissing(std::string_view cell) {
  return cell.empty() ||
         IsOneOf(cell, {"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"});
}

bool IsMissingNumber(std::string_view cell) {
  return IsMissing(cell) || IsOneOf(cell, {"none", "-", "--", "\u2013", "\u2014"});
}

std::string Simplified(std::string_view name) {
  std::string simple;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) simple += absl::ascii_tolower(c);
  }
  return simple;
}

std::optional<int64_t> ParseInteger(std::string_view cell) {
  int64_t value = 0;
  const char* const end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(end - cell.size(), end, value);
  if (error != std::errc()) return std::nullopt;
  const bool padded = cell[cell[0] == '-' ? 1 : 0] == '0' && stop != cell.data() + 1;
  const std::string_view rest(stop, end);
  return !padded && (rest.empty() || rest == ".0" || rest == ",0") ? std::optional(value)
                                                                   : std::nullopt;
}

std::optional<int64_t> ParseWholeNumber(std::string_view cell) {
  if (const std::optional<int64_t> integer = ParseInteger(cell)) return integer;
  const size_t exponent = cell.find_first_of("eE");
  const size_t point = cell.find('.');
  if (point == cell.npos) return std::nullopt;
  const double value = ParsePlain(cell, '.').value_or(0.5);
  if (value != std::trunc(value) || std::abs(value) >= 0x1p53) return std::nullopt;
  // 1.000 may be a thousand, and a spreadsheet's 1.2E+15 has lost digits.
  const auto decimals = static_cast<double>(std::min(exponent, cell.size()) - point - 1);
  const bool exact =
      exponent == cell.npos ? decimals != 3 : std::abs(value) < std::pow(10, decimals + 1);
  return exact ? std::optional(static_cast<int64_t>(value)) : std::nullopt;
}

std::string WithoutUnit(std::string_view cell) {
  const bool negative = cell.starts_with('-');
  if (negative) cell.remove_prefix(1);
  for (const std::string_view sign : {"$", "\u20ac", "\u00a3", "\u00a5", "%"}) {
    if (cell.starts_with(sign) && sign != "%") {
      cell.remove_prefix(sign.size());
    } else if (cell.ends_with(sign)) {
      cell.remove_suffix(sign.size());
    }
  }
  return std::string(negative ? "-" : "").append(Trim(cell));
}

bool ReadPlainFloat(std::string_view cell, Decimal decimal, float& number) {
  const std::optional<double> value = ParsePlain(cell, decimal == Decimal::kComma ? ',' : '.');
  number = static_cast<float>(value.value_or(0));
  return value && std::isfinite(number);
}

std::optional<double> ParseQuantity(std::string_view cell, Decimal decimal) {
  if (const std::optional<double> number = ParseNumber(cell, decimal)) return number;
  if (cell.size() > kLongestNumber) return std::nullopt;
  const std::string bare = WithoutUnit(cell);
  if (bare.size() == cell.size()) return std::nullopt;
  const std::optional<double> number = ParseNumber(bare, decimal);
  return number && cell.ends_with('%') ? *number / 100 : number;
}

std::optional<double> ParseNumber(std::string_view cell, Decimal decimal) {
  if (decimal != Decimal::kDetect)
    return ParseWithMark(cell, decimal == Decimal::kComma ? ',' : '.');
  if (const std::optional<double> value = ParsePlain(cell, '.')) return value;
  const Decimal mark = MarkOf(cell);
  if (mark == Decimal::kDetect && cell.find(',') != std::string_view::npos) return std::nullopt;
  return ParseWithMark(cell, mark == Decimal::kComma ? ',' : '.');
}

Decimal MarkOf(std::string_view cell) {
  if (cell.find_first_of(",.") == std::string_view::npos) return Decimal::kDetect;
  const bool point = ParseWithMark(cell, '.').has_value();
  if (point == ParseWithMark(cell, ',').has_value()) return Decimal::kDetect;
  return point ? Decimal::kPoint : Decimal::kComma;
}

std::optional<bool> ParseBoolean(std::string_view cell) {
  if (IsOneOf(cell, {"true", "yes", "t", "y"})) return true;
  if (IsOneOf(cell, {"false", "no", "f", "n"})) return false;
  return std::nullopt;
}

void SplitVector(std::string_view cell, std::vector<std::string_view>& items) {
  items.clear();
  if (cell.starts_with("tensor(") && cell.ends_with(')')) cell = cell.substr(7, cell.size() - 8);
  for (const std::string_view pair : {"[]", "()", "{}"}) {
    if (cell.size() >= 2 && cell.front() == pair[0] && cell.back() == pair[1]) {
      cell = Trim(cell.substr(1, cell.size() - 2));
    }
  }
  // The comma comes last, since it may be a decimal mark.
  std::string_view separator = ",";
  for (const std::string_view other : {" ", ", ", "|", ";"}) {
    if (cell.find(other) != std::string_view::npos) separator = other;
  }
  while (!cell.empty() && items.size() <= kMaxColumns) {
    const size_t end =
        std::min(separator == " " ? cell.find_first_of(" \n") : cell.find(separator), cell.size());
    items.push_back(Trim(cell.substr(0, end)));
    cell = Trim(cell.substr(std::min(end + separator.size(), cell.size())));
  }
}

bool IsWordList(std::string_view cell) {
  const bool quoted = cell.size() > 3 && (cell[1] == '\'' || cell[1] == '"') &&
                      (cell.end()[-2] == '\'' || cell.end()[-2] == '"');
  return cell == "[]" || (quoted && cell.front() == '[' && cell.back() == ']');
}

void SplitSet(std::string_view cell, std::vector<std::string_view>& items) {
  items.clear();
  if (IsWordList(cell)) return SplitAtQuotes(cell, items);
  if (cell.size() >= 2 && (cell.front() == '[' || cell.front() == '{') &&
      (cell.back() == ']' || cell.back() == '}')) {
    return SplitVector(cell, items);
  }
  char separator = ',';
  for (const char other : {';', '|'}) {
    if (cell.find(other) != cell.npos) separator = other;
  }
  for (const auto item : std::views::split(cell, separator)) {
    items.push_back(Trim({item.begin(), item.end()}));
  }
}

}  // namespace gannet::internal
