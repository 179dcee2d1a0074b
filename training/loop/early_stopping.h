#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include <string>
#include "gannet/run.h"
#include "training/metrics/scorer.h"

namespace gannet::internal {

// The GAT paper's rule: patience starts again whenever the loss or the deciding metric equals its
// best.
class EarlyStopping {
 public:
  explicit EarlyStopping(MetricSet metrics) : metrics_(std::move(metrics)) {}

  // Looks at the epochs that are new to it. Returns whether the last of them is the best so far: by
  // the deciding metric, and among equals by loss.
  bool Follow(const Progress& progress) {
    bool best = false;
    for (; seen_ < progress.epochs.size(); ++seen_) {
      const std::optional<Score>& score = progress.epochs[seen_].validation;
      best = score && Record(*score);
    }
    return best;
  }

  int64_t waited() const { return waited_; }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  bool Record(const Score& score) {
    const Metric metric = DecidingMetric(metrics_, score);
    const double value = score.Get(metric.name).value_or(0);
    // A stored run's epochs may lack the figure that later ones have.
    if (std::exchange(deciding_, metric.name) != metric.name) best_ = {-kInfinity, -kInfinity};
    const std::pair merit(metric.better == Better::kHigher ? value : -value, -score.loss);
    waited_ = merit.first >= best_.first || score.loss <= lowest_loss_ ? 0 : waited_ + 1;
    lowest_loss_ = std::min(lowest_loss_, score.loss);
    if (merit <= best_) return false;
    best_ = merit;
    return true;
  }

  MetricSet metrics_;
  size_t seen_ = 0;
  std::string deciding_;
  std::pair<double, double> best_{-kInfinity, -kInfinity};
  double lowest_loss_ = kInfinity;
  int64_t waited_ = 0;
};

}  // namespace gannet::internal
