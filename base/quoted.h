#pragma once

#include <string>
#include <string_view>

namespace gannet::internal {

// The text on one line, with the codes that a terminal would obey spelt out, as in "\x1b".
inline std::string WithoutControls(std::string_view text) {
  const auto byte = [&](size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    // U+0080 to U+009F are controls too, and take two bytes.
    const bool wide_control = byte(i) == 0xc2 && byte(i + 1) >= 0x80 && byte(i + 1) <= 0x9f;
    if (wide_control) ++i;
    if (wide_control || byte(i) < ' ' || byte(i) == 0x7f) {
      constexpr std::string_view kDigits = "0123456789abcdef";
      shown += {'\\', 'x', kDigits[byte(i) / 16], kDigits[byte(i) % 16]};
    } else {
      shown += text[i];
    }
  }
  return shown;
}

// A user's text for a message: without controls, and cut if it is long.
inline std::string Printable(std::string_view text, size_t longest = 60) {
  size_t size = std::min(text.size(), longest);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;  // Within UTF-8.
  return WithoutControls(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

inline std::string Quoted(std::string_view text) { return '"' + Printable(text) + '"'; }

}  // namespace gannet::internal
