#pragma once

#include "cli/trainer/train.h"
#include "gannet/fit.h"
#include "training/settings/config.h"

// What `gannet train` and `gannet eval` say. Results go to standard output, and the rest to the
// log.
namespace gannet::cli {

struct Figures {
  MetricSet metrics;
  const char* examples;  // "nodes" or "edges".
};

struct TrainingResult {
  std::vector<FitResult> seeds;  // The first is that of the saved run.
  int64_t trials = 0;            // Of a tuning, like the next.
  std::string tuned_flags;
};

// The graph, the settings and the workers, before training starts.
void Announce(const TrainFlags& flags, const internal::TrainConfig& config, const Graph& graph,
              const Workers& workers);

void PrintResult(const TrainFlags& flags, const TrainingResult& training, const Figures& figures,
                 const Graph& graph);

void PrintEvaluation(const TrainFlags& flags, const std::string& split,
                     const Evaluation& evaluation, const Figures& figures);

}  // namespace gannet::cli
