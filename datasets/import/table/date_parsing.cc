#include "datasets/import/table/date_parsing.h"

#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace gannet::internal {
namespace {

constexpr size_t kShortestDate = 6;
constexpr size_t kLongestDate = 48;

using DateFormats = std::vector<std::string>;

// Each date, alone or before a time of day. A space matches any number of them, %b a month's name
// in full too, and %Ez takes Z, +02, +0200 and +02:00.
DateFormats WithTimesOfDay(std::initializer_list<const char*> dates) {
  DateFormats formats;
  for (const std::string date : dates) {
    for (const char* time : {"", " %H:%M:%E*S", " %H:%M", " %H:%M:%E*S %Ez", " %H:%M %Ez",
                             " %I:%M:%S %p", " %I:%M %p"}) {
      formats.push_back(date + time);
    }
  }
  return formats;
}

// A column keeps to one format, so the one that fitted last is tried first.
std::optional<Time> ParseByAny(const std::string& text, const DateFormats& formats) {
  thread_local size_t last = 0;
  for (size_t tries = 0; tries < formats.size(); ++tries) {
    const size_t format = (last + tries) % formats.size();
    if (const std::optional<Time> time = ParseDateAs(text, formats[format])) {
      last = format;
      return time;
    }
  }
  return std::nullopt;
}

size_t LeadingDigits(std::string_view text) {
  return std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
}

// A short cut for 2024-01-13 and 2024-01-13T09:30:00Z, which most dates of a large file are like.
std::optional<Time> ParsePlainIso(std::string_view cell) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00Z";
  if (cell.size() != 10 && cell.size() != 19 && cell.size() != 20) return std::nullopt;
  std::array<int, 7> parts{};
  for (size_t i = 0, part = 0; i < cell.size(); ++i) {
    if (kShape[i] == '0' && absl::ascii_isdigit(cell[i])) {
      parts[part] = 10 * parts[part] + (cell[i] - '0');
    } else if (cell[i] == kShape[i] || (kShape[i] == 'T' && cell[i] == ' ')) {
      ++part;
    } else {
      return std::nullopt;
    }
  }
  // A civil time carries over what is out of range, as from February 30 into March.
  const absl::CivilSecond time(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  const bool exists = time.month() == parts[1] && time.day() == parts[2] &&
                      time.hour() == parts[3] && time.minute() == parts[4] &&
                      time.second() == parts[5];
  return exists ? std::optional(time - absl::CivilSecond(1970)) : std::nullopt;
}

std::optional<Time> ParseYearFirst(std::string text) {
  static const DateFormats kFormats = WithTimesOfDay({"%Y-%m-%d"});
  const size_t second = text.find(text[4], 5);
  if (second == std::string::npos) return std::nullopt;
  text[4] = text[second] = '-';
  const size_t end = second + 1 + LeadingDigits(std::string_view(text).substr(second + 1));
  if (end < text.size() && text[end] == 'T') text[end] = ' ';
  return ParseByAny(text, kFormats);
}

std::optional<Time> ParseWithMonthName(const std::string& text) {
  static const DateFormats kFormats =
      WithTimesOfDay({"%d %b %E4Y", "%d-%b-%E4Y", "%d. %b %E4Y", "%b %d, %E4Y", "%b %d %E4Y",
                      "%d-%b-%y", "%a, %d %b %E4Y", "%a, %b %d, %E4Y"});
  static constexpr std::array kMonths{"jan", "feb", "mar", "apr", "may", "jun",
                                      "jul", "aug", "sep", "oct", "nov", "dec"};
  const std::string lower = absl::AsciiStrToLower(text);
  const auto named = [&](const char* month) { return lower.find(month) != std::string::npos; };
  return std::ranges::any_of(kMonths, named) ? ParseByAny(text, kFormats) : std::nullopt;
}

// Such as 13/01/2024 or 13.01.2024, whose first mark is at `mark`.
std::optional<Time> ParseYearLast(std::string text, size_t mark, DateOrder order) {
  static const DateFormats kDayFirst = WithTimesOfDay({"%d/%m/%E4Y"});
  static const DateFormats kMonthFirst = WithTimesOfDay({"%m/%d/%E4Y", "%m/%d/%y"});
  const size_t second = text.find(text[mark], mark + 1);
  if (second == std::string::npos) return std::nullopt;
  const size_t year_digits = LeadingDigits(std::string_view(text).substr(second + 1));
  const char separator = text[mark];
  text[mark] = text[second] = '/';
  // Wherever dates have dots, the day is first. A year of two digits is left to the spreadsheets'
  // 1/13/24, since 13/01/24 may start with its year and 1.10.12 be a version.
  if (separator == '.') return ParseByAny(text, kDayFirst);
  if (year_digits != 4 && (year_digits != 2 || separator != '/')) return std::nullopt;
  if (order == DateOrder::kDayFirst) return ParseByAny(text, kDayFirst);
  const std::optional<Time> month_first = ParseByAny(text, kMonthFirst);
  if (order == DateOrder::kMonthFirst) return month_first;
  return month_first == ParseByAny(text, kDayFirst) ? month_first : std::nullopt;
}

}  // namespace

std::optional<Time> ParseDateAs(std::string_view cell, const std::string& format) {
  absl::Time time;
  if (!absl::ParseTime(format, {cell.data(), cell.size()}, &time, nullptr)) return std::nullopt;
  return absl::ToUnixSeconds(time);
}

std::optional<Time> ParseDate(std::string_view cell, DateOrder order) {
  if (const std::optional<Time> time = ParsePlainIso(cell)) return time;
  if (cell.size() < kShortestDate || cell.size() > kLongestDate) return std::nullopt;
  if (std::ranges::none_of(cell, absl::ascii_isdigit)) return std::nullopt;
  if (cell.ends_with("UTC") || cell.ends_with("GMT")) cell.remove_suffix(3);
  const std::string text(cell);
  const size_t digits = LeadingDigits(text);
  const bool numeric = digits + 1 < text.size() && absl::ascii_isdigit(text[digits + 1]) &&
                       (text[digits] == '-' || text[digits] == '/' || text[digits] == '.');
  if (!numeric) return ParseWithMonthName(text);
  if (digits == 4) return ParseYearFirst(text);
  return digits == 1 || digits == 2 ? ParseYearLast(text, digits, order) : std::nullopt;
}

bool IsDate(std::string_view cell) {
  return ParseDate(cell, DateOrder::kDayFirst) || ParseDate(cell, DateOrder::kMonthFirst);
}

DateOrder OrderOf(std::string_view cell) {
  const bool day_first = ParseDate(cell, DateOrder::kDayFirst).has_value();
  if (day_first == ParseDate(cell, DateOrder::kMonthFirst).has_value()) return DateOrder::kUnknown;
  if (day_first) return DateOrder::kDayFirst;
  // 1/2/24 parses only with its month first, and yet does not show it.
  const size_t digits = LeadingDigits(cell);
  const std::string_view second = cell.substr(digits + 1, LeadingDigits(cell.substr(digits + 1)));
  return second.size() == 2 && second > "12" ? DateOrder::kMonthFirst : DateOrder::kUnknown;
}

}  // namespace gannet::internal
