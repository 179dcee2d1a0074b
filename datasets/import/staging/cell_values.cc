#include "datasets/import/staging/cell_values.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

// A spreadsheet counts days from the end of 1899, and shows that number where a cell lost its
// format.
constexpr std::string_view kSerialFormat = "spreadsheet";
constexpr double kSerialOf1970 = 25569;
constexpr double kLastSerial = 3e6;  // After the year 9999.
constexpr double kSecondsInADay = 86400;

void RefuseSerial(Time time, const std::string& column) {
  const bool recent = time >= 30000 && time < 60000;  // From 1982 to 2064.
  if (!recent || Simplified(column).find("date") == std::string::npos) return;
  RefuseCell(Text(time), "could be a spreadsheet's number of a day; pass --time-format ",
             kSerialFormat, " if it is, or --time-format %s to keep the numbers as they are");
}

}  // namespace

int SplitBitsOf(std::string_view word, const ImportOptions& options, bool edges) {
  const std::vector<std::string>& chosen_words = options.split_values;
  if (!chosen_words.empty()) {
    const auto found = std::ranges::find(chosen_words, word);
    return found != chosen_words.end() ? 1 << (found - chosen_words.begin()) : 0;
  }
  if (word == "train") return 1;
  if (word == "val") return 2;
  if (word == "test") return 4;
  static const std::map<std::string, int> kBits{
      {"train", 1}, {"training", 1}, {"val", 2},  {"valid", 2},     {"validation", 2}, {"dev", 2},
      {"test", 4},  {"testing", 4},  {"none", 0}, {"unlabeled", 0}, {"unlabelled", 0}, {"", 0}};
  if (IsMissing(word)) return 0;
  const auto found = kBits.find(Simplified(word));
  if (found == kBits.end()) {
    RefuseCell(word,
               "is not train, val or test; give your three words to --split-values, or pass "
               "--split-column ",
               edges ? "edges=none" : "none");
  }
  return found->second;
}

Time TimeIn(TableColumn& column, size_t row, const Field& field, const ImportOptions& options,
            std::string_view otherwise) {
  const ColumnType& type = field.type;
  const std::string& format = options.time_format;
  if (format == kSerialFormat && type.numeric()) {
    const double days = ParseNumber(column.AsText(row), field.decimal).value_or(-1);
    if (std::isnan(days) || days < 0 || days >= kLastSerial)
      RefuseCell(column.AsText(row), "is not a spreadsheet's number of a day");
    return std::llround((days - kSerialOf1970) * kSecondsInADay);
  }
  if (!format.empty()) {
    // %E4Y takes four digits, where %Y would take all of 20240113, or 24 for the year 24.
    const std::string strict = absl::StrReplaceAll(format, {{"%Y", "%E4Y"}});
    if (const std::optional<Time> time = ParseDateAs(column.AsText(row), strict)) return *time;
    // Other columns may be in forms that need no format.
    const bool plain =
        type.unix_times || (type.kind == ValueKind::kDate && type.order == DateOrder::kUnknown);
    if (!plain) RefuseCell(column.AsText(row), "does not fit --time-format ", Quoted(format));
  }
  if (const std::optional<Time> time = column.AsTime(row)) {
    if (type.numeric() && format.empty()) RefuseSerial(*time, field.name);
    return *time;
  }

  const std::string_view cell = column.AsText(row);
  if (type.numeric())
    RefuseCell(cell,
               "is not a whole number, as times are; for a spreadsheet's numbers of days, pass "
               "--time-format ",
               kSerialFormat, ", or else ", otherwise);
  if (IsDate(cell)) {
    RefuseCell(cell, "could have its day or its month first; give the dates' form with ",
               "--time-format, such as %d/%m/%Y or %m/%d/%Y, or else ", otherwise);
  }
  RefuseCell(cell,
             "is not an ISO date such as 2024-12-31T23:59:00Z, or in another known form; give ",
             "the dates' form with --time-format, such as %d/%m/%y, or else ", otherwise);
}

void JoinSet(std::span<const std::string_view> items, std::string& into) {
  into.clear();
  for (const std::string_view item : items) {
    if (item.empty()) continue;
    if (!into.empty()) into += '|';
    for (const char c : item) {
      if (c == '|' || c == '\\') into += '\\';
      into += c;
    }
  }
}

}  // namespace gannet::internal
