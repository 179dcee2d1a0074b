#pragma once

#include <string>
#include <vector>

#include "gannet/metrics.h"

namespace gannet {
struct Loss;
}  // namespace gannet

namespace gannet::internal {

// Adds up the losses and metrics of one worker's batches, and merges those of all workers.
class Scorer {
 public:
  explicit Scorer(MetricSet metrics) : metrics_(std::move(metrics)) {}

  void Add(const Loss& loss);
  // For examples that are no rows of a tensor: their loss here, and the rest in the totals.
  void Add(double loss, int64_t count);
  Totals& totals() { return totals_; }
  // What it has added, as bytes for the other workers. They are never empty.
  std::string Encode() const;
  // The score of all the parts, each from a worker's Encode.
  Score Merged(const std::vector<std::string>& parts) const;

 private:
  MetricSet metrics_;
  ExactSum loss_;
  int64_t count_ = 0;
  Totals totals_;
};

// The metric that picks the epoch among scores like this one.
Metric DecidingMetric(const MetricSet& metrics, const Score& score);

// Those that the score has, in the set's order. The loss is not among them.
std::vector<Metric> MetricsIn(const MetricSet& metrics, const Score& score);

inline Metric LossMetric() { return {"loss", "loss", Better::kLower}; }

}  // namespace gannet::internal
