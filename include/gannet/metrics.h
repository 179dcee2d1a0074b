#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gannet/score.h"

namespace at {
class Tensor;
}  // namespace at

// Metrics are measured in three steps. Each worker adds its batches to Totals, Gannet merges the
// workers' totals, and the metrics are computed from the result. Merging loses nothing, so the
// figures do not depend on how the examples were divided.
namespace gannet {

// A sum whose value does not depend on the order of its terms.
struct ExactSum {
  void Add(double term);
  void Add(const ExactSum& other);
  double value() const;

  std::map<int, int64_t, std::greater<>> multiples;  // Of powers of two, by exponent.
  double not_finite = 0;  // The sum of the terms that are infinite or NaN.
};

// What a MetricSet keeps of the examples, under names of its own choice.
struct Totals {
  std::map<std::string, ExactSum> sums;
  std::map<std::string, CountTable> counts;
  std::map<std::string, std::vector<float>> values;  // Ascending once merged, with any NaN last.
};

enum class Better : uint8_t { kHigher, kLower };

struct Metric {
  std::string name;   // In JSON and in a run's files: "roc_auc".
  std::string title;  // Within a sentence: "ROC AUC".
  Better better = Better::kHigher;
};

struct MetricSet {
  std::vector<Metric> metrics;  // In the order in which they are shown.
  // Names of metrics. The first of them that a score has picks the epoch; without one, the loss
  // does.
  std::vector<std::string> deciding;
  // Takes the logits and labels of one Loss, on the CPU.
  std::function<void(const at::Tensor& outputs, const at::Tensor& targets, Totals& totals)> add;
  // Sets the metrics that apply, in a score that has its loss and count. It is not called if
  // nothing was added.
  std::function<void(Totals totals, Score& score)> summarize;
};

// Accuracy, F1, ROC AUC and average precision, for logits and labels in either of ClassLoss's
// forms. The answer is yes, or the second of two classes, where its log odds exceed `cut`.
MetricSet ClassMetrics(double cut = 0);

}  // namespace gannet
