#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/table/decimal.h"

// What the text of one cell means. None of these throws.
namespace gannet::internal {

// Whether a byte is surely no part of a blank. Those beyond ASCII may be.
inline bool IsPlain(char c) { return static_cast<signed char>(c) > ' '; }

// Without the blanks, no-break spaces and byte-order marks at its ends.
std::string_view Trim(std::string_view text);

// Empty, or a word such as NA, nan or null.
bool IsMissing(std::string_view cell);

// Also None and a dash, which mean that only among numbers.
bool IsMissingNumber(std::string_view cell);

// In lower case and with only its letters and digits, as column names are compared.
std::string Simplified(std::string_view name);

// Only as it would be printed, so that "007" is no integer; but "7.0" is, since pandas writes that.
std::optional<int64_t> ParseInteger(std::string_view cell);

// The same, or an integer with all its digits in a float's notation, as numpy.savetxt writes it.
std::optional<int64_t> ParseWholeNumber(std::string_view cell);

// Also infinity and NaN. With kDetect, nothing for "1,234", which could be either.
std::optional<double> ParseNumber(std::string_view cell, Decimal decimal);
// A short cut for the usual cell, a finite number with nothing around it. False for any other.
bool ReadPlainFloat(std::string_view cell, Decimal decimal, float& number);
// A number as a spreadsheet shows it, perhaps with a currency's sign, or with % for hundredths.
std::optional<double> ParseQuantity(std::string_view cell, Decimal decimal);
// The cell without such a sign.
std::string WithoutUnit(std::string_view cell);
// The decimal mark that a number shows: kDetect if it has none or could have either.
Decimal MarkOf(std::string_view cell);

std::optional<bool> ParseBoolean(std::string_view cell);

// The items of a list such as "1, 2", "[1 2]" or "1;2".
void SplitVector(std::string_view cell, std::vector<std::string_view>& items);

// Whether it is a list of words as Python, JSON or NumPy prints one: ['a', 'b'], or [].
bool IsWordList(std::string_view cell);
// The items of such a list, or of one such as "a|b", "a;b" or "a, b".
void SplitSet(std::string_view cell, std::vector<std::string_view>& items);

}  // namespace gannet::internal
