#pragma once

#include <string>
#include <vector>

#include "training/settings/config.h"

// The recipe `auto`. docs/training.md gives its rules.
namespace gannet::internal {

// Fits the encoders to the graph, for a config that has its task and its training split.
void FitInputs(const Graph& graph, TrainConfig& config, bool directions_apart = true);

// Whether a step of this model, over whole neighbourhoods, stays within the recipe's memory.
bool FitsWhole(const Graph& graph, const TrainConfig& config);

// Whether the model may learn from nodes without their labels, and most nodes are such.
bool MayGainByConsistency(const Graph& graph, const TrainConfig& config);

struct AutoChoices {
  std::vector<TrainConfig> candidates;  // The likeliest first.
  std::string reason;                   // The statistics that they follow from, for the log.
};

// For a config with fitted inputs. `layers` is the depth that the user asked for, or 0.
AutoChoices AutoCandidates(const Graph& graph, const TrainConfig& config, int64_t layers);

}  // namespace gannet::internal
