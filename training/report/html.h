#pragma once

#include <iomanip>
#include <string>
#include <string_view>

#include "base/fail.h"

namespace gannet::internal {

// Makes any text safe as an element's content, or as an attribute's value in quotes.
inline std::string EscapeHtml(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    safe += special ? Text("&#", int{c}, ";") : std::string(1, c);
  }
  return safe;
}

inline std::string Fixed(double number, int decimals) {
  return Text(std::fixed, std::setprecision(decimals), number);
}

}  // namespace gannet::internal
