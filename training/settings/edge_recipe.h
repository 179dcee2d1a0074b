#pragma once

#include <vector>

#include "base/json.h"
#include "gannet/edge_set.h"
#include "training/settings/config.h"

// The recipe `auto` for links, labels of edges and embeddings. docs/edges.md gives its rules.
namespace gannet::internal {

// Whether the flags and the graph's labels ask for one of those.
bool AsksForEdges(const Json& chosen, const GraphInfo& info);

// For a config that has the flags' values: divides the edges, fits the encoders, and sets the task.
// `task` is the flag's value, or empty.
void FitEdges(const Graph& graph, const std::string& task, TrainConfig& config);

EdgeSetOptions EdgeOptionsOf(const TrainConfig& config);
// Gives the config its edges and their inputs.
void SetEdges(const EdgeSet& edges, TrainConfig& config);
// From the file that a config with edges names, if any.
void ReadNegatives(TrainConfig& config);

// The likeliest first.
std::vector<TrainConfig> EdgeCandidates(const Graph& graph, const TrainConfig& config);

}  // namespace gannet::internal
