#pragma once

#include "gannet/fit.h"
#include "training/settings/config.h"

namespace gannet::internal {

// Trains the built-in model for the config's task, through Fit. The config fills in its part of the
// options: epochs, batches, Adam, the metrics and the run's settings.
FitResult Train(const Graph& graph, const TrainConfig& config, const Workers& workers,
                FitOptions options);

}  // namespace gannet::internal
