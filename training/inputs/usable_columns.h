#pragma once

#include <string>
#include <vector>

#include "gannet/graph_info.h"
#include "training/settings/config.h"

// A graph can hold more than the built-in models can use. These say what, in words for the user.
namespace gannet::internal {

// Throws kFailedPrecondition if each node type has features of its own, and none are shared.
void RequireSharedFeatures(const GraphInfo& info);

// Throws kFailedPrecondition if the graph's labels are numbers, or only its edges have labels.
// A graph without any labels passes.
void RequireClassesOfNodes(const GraphInfo& info);

// Lines for the log: how missing numbers are read, and which columns the model does not read.
std::vector<std::string> NotesOnInputs(const GraphInfo& info, const TrainConfig& config);

}  // namespace gannet::internal
