#pragma once

#include "gannet/fit.h"
#include "training/settings/config.h"

namespace gannet::internal {

// For the validation and the test split, if they have labels: the nodes that also train.
std::map<std::string, Array<NodeId>> HeldOutSplits(const Graph& graph, const TrainConfig& config,
                                                   const Log& log = {});

bool HasValidation(const Graph& graph, const TrainConfig& config);
int64_t TrainingExamples(const Graph& graph, const TrainConfig& config);

// Trains the built-in model for the config's task, through Fit. The config fills in its part of the
// options: epochs, batches, Adam, the metrics, the run's settings and, unless they are given,
// the final scores.
FitResult Train(const Graph& graph, const TrainConfig& config, const Workers& workers,
                FitOptions options);

}  // namespace gannet::internal
