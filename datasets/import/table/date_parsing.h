#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gannet/types.h"

// Dates, with or without a time of day and an offset, as seconds since 1970 UTC.
namespace gannet::internal {

// Which comes first in a date such as 01/02/2024.
enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst };

// ISO dates, dates with dots or with a month's English name, and dates with slashes or dashes in
// the given order. With kUnknown, nothing where that order would matter.
std::optional<Time> ParseDate(std::string_view cell, DateOrder order);
// By a format in strptime's codes.
std::optional<Time> ParseDateAs(std::string_view cell, const std::string& format);

// Whether it is a date in either order.
bool IsDate(std::string_view cell);
// The order that a date shows: kUnknown if it has none or could have either.
DateOrder OrderOf(std::string_view cell);

}  // namespace gannet::internal
