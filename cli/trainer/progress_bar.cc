#include "cli/trainer/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <utility>

#include "base/fail.h"
#include "cli/common/graph_argument.h"
#include "training/loop/early_stopping.h"

namespace gannet::cli {

ProgressBar::ProgressBar(int64_t epochs, int64_t steps_per_epoch)
    : epochs_(epochs), steps_per_epoch_(steps_per_epoch), terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (stale_) Draw();
  if (line_open_) std::cerr << '\n';
}

void ProgressBar::Show(const Progress& progress) {
  if (progress.current.steps == steps_per_epoch_) return;  // The end of the epoch follows.
  current_ = progress.current;
  if (!progress.epochs.empty()) last_ = progress.epochs.back();
  stale_ = true;
  if (internal::Clock::now() >= next_draw_) Draw();
}

void ProgressBar::Say(const std::string& line) {
  if (stale_) Draw();
  if (std::exchange(line_open_, false)) std::cerr << '\n';
  LogLine(line);
}

// The bar shows the epoch, or the run if an epoch is a single step.
void ProgressBar::Draw() {
  constexpr int64_t kWidth = 20;
  const bool within = current_.steps > 0;
  const int64_t of_epoch = within ? kWidth * current_.steps / steps_per_epoch_ : kWidth;
  const int64_t filled =
      std::min(kWidth, steps_per_epoch_ > 1 ? of_epoch : kWidth * last_.number / epochs_);
  std::ostringstream line;
  line << '[' << std::string(filled, '#') << std::string(kWidth - filled, '.') << "] epoch "
       << last_.number + (within ? 1 : 0);
  if (within) line << ", step " << current_.steps << " of " << steps_per_epoch_;
  line << std::fixed << std::setprecision(3) << "  loss " << (within ? current_.loss : last_.loss);
  if (last_.validation) {
    const auto [figure, value] = internal::MeritOf(*last_.validation);
    line << "  val " << figure << ' ' << value;
  }
  std::cerr << (terminal_ ? "\r" + line.str() + "\x1b[K" : line.str() + "\n");
  line_open_ = terminal_;
  stale_ = false;
  next_draw_ = internal::Clock::now() + std::chrono::milliseconds(terminal_ ? 80 : 2000);
}

}  // namespace gannet::cli
