#include "datasets/import/table/cell_parsing.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "datasets/import/table/schema.h"

namespace gannet::internal {
namespace {

constexpr size_t kLongestNumber = 400;

bool IsOneOf(std::string_view cell, std::initializer_list<std::string_view> words) {
  const auto lower = [](char c) { return absl::ascii_tolower(c); };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower); });
}

std::optional<double> ParsePlain(std::string_view cell, char mark) {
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

std::optional<double> ParseWithMark(std::string_view cell, char mark) {
  if (const std::optional<double> value = ParsePlain(cell, mark)) return value;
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

std::optional<Time> ParseDate(std::string_view cell) {
  constexpr size_t kDateSize = 10;
  constexpr size_t kLongest = 48;
  if (cell.size() < kDateSize || cell.size() > kLongest || !absl::ascii_isdigit(cell[0]) ||
      cell[4] != cell[7] || (cell[4] != '-' && cell[4] != '/')) {
    return std::nullopt;
  }
  std::string text(cell);
  text[4] = text[7] = '-';
  if (text.size() > kDateSize && text[kDateSize] == 'T') text[kDateSize] = ' ';
  if (text.ends_with("UTC")) text.resize(text.size() - 3);
  // A space in these matches any number of them, and %Ez takes Z, +02, +0200 and +02:00.
  static constexpr std::array kFormats{"%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d", "%Y-%m-%d %H:%M:%E*S %Ez",
                                       "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M %Ez"};
  thread_local size_t last = 0;
  for (size_t tries = 0; tries < kFormats.size(); ++tries, last = (last + 1) % kFormats.size()) {
    if (absl::Time time; absl::ParseTime(kFormats[last], text, &time, nullptr)) {
      return absl::ToUnixSeconds(time);
    }
  }
  return std::nullopt;
}

}  // namespace gannet::internal
