#pragma once

#include <string_view>

#include "base/clock.h"

namespace gannet::cli {

// One line of standard error that is redrawn in place, to show progress. If standard error is not
// a terminal, it writes nothing. For one thread at a time.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { Clear(); }

  bool terminal() const { return terminal_; }
  // Whether Show would draw now, so that a caller need not compose a text that would be dropped.
  bool RedrawDue() const;

  // Replaces the line, at most ten times a second. `text` must be free of control codes.
  void Show(std::string_view text);
  // Erases the line, so that other output can follow. The next Show draws at once.
  void Clear();

 private:
  bool terminal_;
  bool visible_ = false;
  internal::Clock::time_point drawn_at_;
};

}  // namespace gannet::cli
