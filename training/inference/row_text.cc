#include "training/inference/row_text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/json.h"
#include "base/quoted.h"
#include "training/inference/inference.h"

namespace gannet::internal {
namespace {

float Finite(float value) {
  if (!std::isfinite(value)) Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
  return value;
}

void RequireANameEach(const NumberList& numbers) {
  Require(numbers.names.empty() || numbers.names.size() == numbers.values.size(), "a row has ",
          numbers.values.size(), " numbers and ", numbers.names.size(), " names for them");
}

// It keeps the order of the keys, and prints the digits of a float and not those of a double.
using RowJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                     uint64_t, float>;

RowJson ToJson(const auto& value) { return value; }

RowJson ToJson(float value) { return Finite(value); }

RowJson ToJson(const NumberList& numbers) {
  RequireANameEach(numbers);
  std::ranges::for_each(numbers.values, Finite);
  if (numbers.names.empty()) return numbers.values;
  RowJson::object_t object;
  object.reserve(numbers.names.size());
  for (size_t i = 0; i < numbers.names.size(); ++i) {
    object.emplace_back(numbers.names[i], numbers.values[i]);  // Unlike emplace, without a search.
  }
  return object;
}

// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first. A
// name that has such apostrophes of its own gets one more, so that it stays another name.
bool NeedsApostrophe(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || std::string_view("=+-@").find(text[start]) == std::string::npos)
    return false;
  const bool number = text[0] == '-' && text.size() > 1 &&
                      text.find_first_not_of("0123456789.", 1) == std::string::npos;
  return !number;
}

std::string InQuotesIfNeeded(const std::string& cell) {
  // In some languages, spreadsheets split at semicolons or tabs.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return "\"" + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + "\"";
}

void AppendCell(std::string_view cell, CsvLine& line) {
  if (line.cells++ > 0) line.text += ',';
  line.text += cell;
}

void AppendText(const std::string& text, bool already_escaped, CsvLine& line) {
  const bool apostrophe = NeedsApostrophe(text);
  if (apostrophe || already_escaped) ++line.escaped;
  AppendCell(InQuotesIfNeeded(apostrophe ? "'" + text : text), line);
}

void AppendValue(int64_t value, CsvLine& line) { AppendCell(std::to_string(value), line); }

void AppendValue(float value, CsvLine& line) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), Finite(value)).ptr;
  AppendCell(std::string_view(text.data(), end - text.data()), line);
}

void AppendValue(const std::string& value, CsvLine& line) {
  AppendText(value, /*already_escaped=*/false, line);
}

void AppendValue(const std::vector<std::string>& values, CsvLine& line) {
  std::vector<std::string> parts = values;
  for (std::string& part : parts) absl::StrReplaceAll({{"\\", "\\\\"}, {";", "\\;"}}, &part);
  AppendText(Join(parts, ";"), parts != values, line);
}

void AppendValue(const NumberList& numbers, CsvLine& line) {
  for (const float value : numbers.values) AppendValue(value, line);
}

}  // namespace

void RequireWritable(const Row& row) {
  for (const RowField& field : row) {
    if (const auto* number = std::get_if<float>(&field.value)) Finite(*number);
    if (const auto* numbers = std::get_if<NumberList>(&field.value)) {
      RequireANameEach(*numbers);
      std::ranges::for_each(numbers->values, Finite);
    }
  }
}

std::string JsonLine(const Row& row) {
  RowJson json = RowJson::object();
  for (const RowField& field : row) {
    json[field.key] = std::visit([](const auto& value) { return ToJson(value); }, field.value);
  }
  try {
    return json.dump();
  } catch (const RowJson::type_error&) {
    Fail(ErrorCode::kFailedPrecondition, "a name in the row ", Printable(JsonText(json), 200),
         " is not UTF-8, so JSON cannot hold it; write CSV");
  }
}

CsvLine CsvHeader(const Row& row) {
  CsvLine line;
  for (const RowField& field : row) {
    const auto* numbers = std::get_if<NumberList>(&field.value);
    if (numbers == nullptr) {
      AppendValue(field.key, line);
      continue;
    }
    RequireANameEach(*numbers);
    for (size_t i = 0; i < numbers->values.size(); ++i) {
      AppendValue(numbers->prefix + (numbers->names.empty() ? Text(i) : numbers->names[i]), line);
    }
  }
  return line;
}

CsvLine CsvValues(const Row& row) {
  CsvLine line;
  for (const RowField& field : row) {
    std::visit([&](const auto& value) { AppendValue(value, line); }, field.value);
  }
  return line;
}

}  // namespace gannet::internal
