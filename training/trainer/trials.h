#pragma once

#include <vector>

#include "gannet/fit.h"
#include "training/settings/config.h"

// Further trainings beside the one that a run saves. Every worker must take part.
namespace gannet::internal {

// How good a validation score is.
struct Merit {
  std::pair<double, double> order() const { return {value, -loss}; }

  double value = 0;  // Of the deciding metric, with the sign that makes higher better.
  double loss = 0;
  std::string text;  // Such as "val accuracy 0.8120".
};
Merit MeritOf(const TrainConfig& config, const Score& validation);

// As Train, but it never looks at the test split.
Progress TrainUntested(const Graph& graph, TrainConfig config, const Workers& workers,
                       FitOptions options);
Score KeptValidation(const Progress& progress);

// Trains each of the candidates that differ, and gives the one that does best on the validation
// nodes. Without such nodes, or with one candidate, it gives the first at once.
TrainConfig BestOnValidation(const Graph& graph, const std::vector<TrainConfig>& candidates,
                             const Workers& workers, const Log& log);

// Simpler ways to answer, on the held-out examples. For nodes they are the best constant answer,
// and the same model trained without edges.
std::vector<Baseline> Baselines(const Graph& graph, const TrainConfig& config,
                                const Workers& workers, const Log& log);

}  // namespace gannet::internal
