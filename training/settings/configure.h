#pragma once

#include "cli/trainer/train.h"
#include "training/settings/config.h"

namespace gannet::cli {

// The flags, over the settings of the run that is resumed or else over a recipe's.
internal::TrainConfig Configure(const TrainFlags& flags, const Graph& graph,
                                const Workers& workers);

// Logs the graph and the settings.
void Announce(const internal::TrainConfig& config, const Graph& graph);

}  // namespace gannet::cli
