#include "datasets/import/formats/arrow/cell_text.h"

#include <absl/time/time.h>

#include <array>
#include <charconv>
#include <cmath>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

template <class T, class... Format>
std::string& DigitsOf(T number, std::string& text, Format... format) {
  std::array<char, 32> digits{};
  return text.assign(digits.data(),
                     std::to_chars(digits.begin(), digits.end(), number, format...).ptr);
}

template <class T>
std::string_view PythonFloat(T number, std::string& text) {
  if (std::isnan(number)) return "";
  const T size = std::abs(number);
  const bool fixed = size == 0 || (size >= static_cast<T>(1e-4) && size < static_cast<T>(1e16));
  DigitsOf(number, text, fixed ? std::chars_format::fixed : std::chars_format::scientific);
  if (fixed && text.find('.') == std::string::npos) text += ".0";
  return text;
}

std::string_view UtcTime(const char* format, int64_t seconds, std::string& text) {
  text = absl::FormatTime(format, absl::FromUnixSeconds(seconds), absl::UTCTimeZone());
  return text;
}

}  // namespace

std::string_view CellText(const Cells& cells, size_t cell, std::string& buffer) {
  if (cells.IsNull(cell)) return "";
  switch (cells.type) {
    case CellType::kText:
      return Trim(cells.texts[cell]);
    case CellType::kBoolean:
      return cells.integers[cell] != 0 ? "True" : "False";
    case CellType::kInteger:
      return DigitsOf(cells.integers[cell], buffer);
    case CellType::kUnsigned:
      return DigitsOf(static_cast<uint64_t>(cells.integers[cell]), buffer);
    case CellType::kFloat:
      return PythonFloat(static_cast<float>(cells.reals[cell]), buffer);
    case CellType::kDouble:
      return PythonFloat(cells.reals[cell], buffer);
    case CellType::kDate:
      return UtcTime("%E4Y-%m-%d", cells.integers[cell], buffer);
    case CellType::kTimestamp:
      return UtcTime("%E4Y-%m-%d %H:%M:%S", cells.integers[cell], buffer);
    default:
      return "";
  }
}

}  // namespace gannet::internal
