#pragma once

#include <vector>

#include "gannet/run.h"
#include "training/settings/config.h"

// Further trainings beside the one that a run saves. They write nothing, and every worker must take
// part.
namespace gannet::internal {

// Trains each of the candidates that differ, and gives the one that does best on the validation
// nodes. Without such nodes, or with one candidate, it gives the first at once.
TrainConfig BestOnValidation(const Graph& graph, const std::vector<TrainConfig>& candidates,
                             const Workers& workers, const Log& log);

// Simpler ways to answer, on the held-out examples. For nodes they are the best constant answer,
// and the same model trained without edges.
std::vector<Baseline> Baselines(const Graph& graph, const TrainConfig& config,
                                const Workers& workers, const Log& log);

}  // namespace gannet::internal
