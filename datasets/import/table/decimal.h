#pragma once

#include <cstdint>

#include "base/names.h"

namespace gannet::internal {

// The mark between a number's whole part and its fraction.
enum class Decimal : uint8_t { kDetect, kPoint, kComma };
inline constexpr EnumNames<Decimal, 3> kDecimalNames{{"detect", "point", "comma"}};

// What a refusal says of a number such as 1,234.
inline constexpr const char* kWhichMark =
    "has a mark that could be decimal or could group thousands; pass --decimal point or --decimal "
    "comma";

}  // namespace gannet::internal
