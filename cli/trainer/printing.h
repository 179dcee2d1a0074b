#pragma once

#include "cli/trainer/train.h"
#include "gannet/fit.h"
#include "training/settings/config.h"

// What `gannet train` and `gannet eval` say. Results go to standard output, and the rest to the
// log.
namespace gannet::cli {

// The graph, the settings and the workers, before training starts.
void Announce(const TrainFlags& flags, const internal::TrainConfig& config, const Graph& graph,
              const Workers& workers);

void PrintResult(const TrainFlags& flags, const FitResult& result, const MetricSet& metrics,
                 const Graph& graph);

void PrintEvaluation(const TrainFlags& flags, const std::string& split,
                     const Evaluation& evaluation, const MetricSet& metrics);

}  // namespace gannet::cli
