#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "gannet/run.h"
#include "training/metrics/scorer.h"

namespace gannet::internal {

// The GAT paper's rule: patience starts again whenever the loss or the deciding metric equals its
// best. With a least gain, it must beat by so much the value at which it last did so.
class EarlyStopping {
 public:
  // FitOptions explains both numbers.
  explicit EarlyStopping(MetricSet metrics, double least_gain = 0, double leeway = 0)
      : metrics_(std::move(metrics)), least_gain_(least_gain), leeway_(leeway) {}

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
    if (std::exchange(deciding_, metric.name) != metric.name) {
      best_ = {-kInfinity, -kInfinity};
      marks_.first = highest_ = -kInfinity;
    }
    const std::pair merit(metric.better == Better::kHigher ? value : -value, -score.loss);
    const bool better_metric = Passes(merit.first, marks_.first);
    const bool better_loss = Passes(merit.second, marks_.second);
    waited_ = better_metric || better_loss ? 0 : waited_ + 1;
    highest_ = std::max(highest_, merit.first);
    const bool much_surer = merit.first > highest_ - leeway_ && score.loss < 0.9 * -best_.second;
    if (merit <= best_ && !much_surer) return false;
    best_ = merit;
    return true;
  }

  // Moves the mark up to a value that passes it.
  bool Passes(double value, double& mark) const {
    if (value < mark + least_gain_) return false;
    mark = value;
    return true;
  }

  MetricSet metrics_;
  double least_gain_;
  double leeway_;
  size_t seen_ = 0;
  std::string deciding_;
  double highest_ = -kInfinity;  // Of the metric.
  std::pair<double, double> best_{-kInfinity, -kInfinity};
  std::pair<double, double> marks_{-kInfinity, -kInfinity};  // Of the metric and of minus the loss.
  int64_t waited_ = 0;
};

}  // namespace gannet::internal
