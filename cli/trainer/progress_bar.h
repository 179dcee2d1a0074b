#pragma once

#include <cstdint>
#include <string>

#include "base/clock.h"
#include "gannet/run.h"

namespace gannet::cli {

// Shows training on standard error: a bar on a terminal, and otherwise a line now and then.
class ProgressBar {
 public:
  ProgressBar(int64_t epochs, int64_t steps_per_epoch);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // After a step or an epoch.
  void Show(const Progress& progress);
  // A line of its own, below the bar.
  void Say(const std::string& line);

 private:
  void Draw();

  int64_t epochs_;
  int64_t steps_per_epoch_;
  bool terminal_;
  bool line_open_ = false;
  bool stale_ = false;
  Epoch last_;
  Steps current_;
  internal::Clock::time_point next_draw_;
};

}  // namespace gannet::cli
