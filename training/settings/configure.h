#pragma once

#include <filesystem>

#include "base/json.h"
#include "gannet/workers.h"
#include "training/settings/config.h"

namespace gannet::internal {

// What `gannet train` is to do.
struct Job {
  Graph graph;  // With the splits that the settings ask for.
  TrainConfig config;
};

// `chosen` is an object with the values of some settings' flags, by their keys. The other settings
// are those of the run in `resumed`, if that names a folder with a checkpoint, or else a recipe's.
// The recipe `auto` may train some models to choose among them, so every worker must call this.
Job Configure(const Json& chosen, const std::filesystem::path& resumed, const Graph& graph,
              const Workers& workers, const Log& log);

// What Configure chooses among for a new run, the likeliest first.
struct CandidateConfigs {
  Graph graph;
  std::vector<TrainConfig> configs;
};
CandidateConfigs CandidatesFor(Json chosen, const Graph& graph, const Log& log);

// Lets the flags override their parts, and checks the result.
void ApplyFlags(const Json& chosen, const Graph& graph, TrainConfig& config);

}  // namespace gannet::internal
