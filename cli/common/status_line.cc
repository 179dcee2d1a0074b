#include "cli/common/status_line.h"

#include <unistd.h>

#include <iostream>
#include <string>

namespace gannet::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval(100);

// The old text is erased after the new one is written, which avoids a flicker.
void Overwrite(std::string_view text) { std::cerr << '\r' + std::string(text) + "\x1b[K"; }

}  // namespace

StatusLine::StatusLine() : terminal_(isatty(STDERR_FILENO) != 0) {}

bool StatusLine::RedrawDue() const {
  return terminal_ && (!visible_ || internal::Clock::now() - drawn_at_ >= kRedrawInterval);
}

void StatusLine::Show(std::string_view text) {
  if (!RedrawDue()) return;
  Overwrite(text);
  visible_ = true;
  drawn_at_ = internal::Clock::now();
}

void StatusLine::Clear() {
  if (visible_) Overwrite("");
  visible_ = false;
}

}  // namespace gannet::cli
