#pragma once

#include <string>
#include <vector>

#include "gannet/graph_info.h"
#include "training/settings/config.h"

// A graph can hold more than a recipe uses. These say what, in words for the user.
namespace gannet::internal {

// The node feature "features", which is all that a recipe other than `auto` reads. Throws
// kFailedPrecondition if the graph has none, or the config's target is among its columns.
const FeatureInfo& PlainFeatures(const GraphInfo& info, const TrainConfig& config);

// Lines for the log: what the model reads, and what it leaves out.
std::vector<std::string> NotesOnInputs(const Graph& graph, const TrainConfig& config);

}  // namespace gannet::internal
