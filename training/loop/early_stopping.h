#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include "gannet/run.h"

namespace gannet::internal {

// The figure that picks the epoch, with its name in messages. Higher is better. A rare class hardly
// moves the accuracy, so that comes last.
inline std::pair<std::string_view, double> MeritOf(const Score& score) {
  if (score.roc_auc) return {"ROC AUC", *score.roc_auc};
  if (score.micro_f1) return {"micro F1", *score.micro_f1};
  if (score.accuracy) return {"accuracy", *score.accuracy};
  return {"negative loss", -score.loss};
}

// The GAT paper's rule: patience starts again whenever the loss or the merit equals its best.
class EarlyStopping {
 public:
  // Looks at the epochs that are new to it. Returns whether the last of them is the best so far: by
  // merit, and among equals by loss.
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
    const auto [figure, value] = MeritOf(score);
    // A stored run's epochs may lack the figure that later ones have.
    if (std::exchange(figure_, figure) != figure) best_ = {-kInfinity, -kInfinity};
    const std::pair merit(value, -score.loss);
    waited_ = merit.first >= best_.first || score.loss <= lowest_loss_ ? 0 : waited_ + 1;
    lowest_loss_ = std::min(lowest_loss_, score.loss);
    if (merit <= best_) return false;
    best_ = merit;
    return true;
  }

  size_t seen_ = 0;
  std::string_view figure_;
  std::pair<double, double> best_{-kInfinity, -kInfinity};
  double lowest_loss_ = kInfinity;
  int64_t waited_ = 0;
};

}  // namespace gannet::internal
