#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace gannet {

struct ClassCounts {
  int64_t found = 0;   // Examples of the class that were given it,
  int64_t missed = 0;  // and that were not.
  int64_t wrong = 0;   // Other examples that were given it.
};

struct PrecisionAndRecall {
  double precision = 0;
  double recall = 0;
};

// Counts by a pair of numbers, such as a true and a predicted class.
using CountTable = std::map<std::pair<int64_t, int64_t>, int64_t>;

// How a model does on labelled examples. All but the loss and the count come from a MetricSet, and
// need a Loss with logits.
struct Score {
  double loss = 0;  // The mean.
  int64_t count = 0;
  std::optional<double> accuracy;  // With a yes or no to each class: over all those answers.
  std::optional<double> macro_f1;  // Over the classes that occur or were predicted.
  std::optional<double> roc_auc;   // For two classes or a single yes or no, if both occur.
  std::vector<ClassCounts> classes;
  // Counts by true and predicted class, without the zeros. Empty for several labels a row.
  CountTable confusion;
  std::map<std::string, double> others;  // The metrics without a field, such as "micro_f1".

  // For two classes, or for a yes or no to each class. The curve and "average_precision" are those
  // of `sought_class`, or of all answers together if that is absent.
  std::vector<PrecisionAndRecall> curve;
  std::optional<int64_t> sought_class;
  // If one answer is rare: the cut, as Classification takes it, with the best macro F1 here.
  std::optional<double> best_cut;

  // Any metric, or "loss", by its name.
  std::optional<double> Get(const std::string& name) const;
  // A metric that is not finite stays without a value, so that it never picks an epoch.
  void Set(const std::string& name, double value);
  // Every metric that has a value, and then the loss.
  std::vector<std::pair<std::string, double>> All() const;
};

}  // namespace gannet
