#pragma once

#include <cstdint>
#include <string>

#include "base/clock.h"
#include "cli/common/status_line.h"
#include "gannet/run.h"

namespace gannet::cli {

// Shows training on standard error: a bar on a terminal, and otherwise a line now and then.
class ProgressBar {
 public:
  ProgressBar(int64_t epochs, int64_t steps_per_epoch, MetricSet metrics);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // After a step or an epoch.
  void Show(const Progress& progress);
  // A line of its own, below the bar.
  void Say(const std::string& line);

 private:
  std::string Line() const;
  // Leaves the latest state as a line that stays.
  void Print();

  int64_t epochs_;
  int64_t steps_per_epoch_;
  MetricSet metrics_;
  StatusLine status_;
  bool unprinted_ = false;
  Epoch last_;
  Steps current_;
  internal::Clock::time_point next_print_;
};

}  // namespace gannet::cli
