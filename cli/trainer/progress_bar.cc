#include "cli/trainer/progress_bar.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <utility>

#include "base/fail.h"
#include "cli/common/graph_argument.h"
#include "training/metrics/scorer.h"

namespace gannet::cli {

ProgressBar::ProgressBar(int64_t epochs, int64_t steps_per_epoch, MetricSet metrics)
    : epochs_(epochs), steps_per_epoch_(steps_per_epoch), metrics_(std::move(metrics)) {}

ProgressBar::~ProgressBar() { Print(); }

void ProgressBar::Show(const Progress& progress) {
  if (progress.current.steps == steps_per_epoch_) return;  // The end of the epoch follows.
  current_ = progress.current;
  if (!progress.epochs.empty()) last_ = progress.epochs.back();
  unprinted_ = true;
  if (status_.RedrawDue()) status_.Show(Line());
  if (!status_.terminal() && internal::Clock::now() >= next_print_) Print();
}

void ProgressBar::Say(const std::string& line) {
  Print();
  LogLine(line);
}

void ProgressBar::Print() {
  if (!std::exchange(unprinted_, false)) return;
  status_.Clear();
  std::cerr << Line() + '\n';
  next_print_ = internal::Clock::now() + std::chrono::seconds(2);
}

// The bar shows the epoch, or the run if an epoch is a single step.
std::string ProgressBar::Line() const {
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
    const Metric metric = internal::DecidingMetric(metrics_, *last_.validation);
    line << "  val " << metric.title << ' ' << last_.validation->Get(metric.name).value_or(0);
  }
  return line.str();
}

}  // namespace gannet::cli
