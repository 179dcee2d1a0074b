#pragma once

#include "gannet/workers.h"
#include "training/inputs/training_data.h"
#include "training/trainer/saved_run.h"

// How a saved run knows the graph that it was trained on.
namespace gannet::internal {

// The setting "graph_size".
std::string SizeOf(const Graph& graph);

// Whether the run was trained on a graph of this content.
bool IsOwnGraph(const SavedRun& run, const Graph& graph, const Workers& workers);

// Nothing for a stored run that has no description of its graph.
std::optional<TrainingData> TrainingDataOf(const SavedRun& run);

}  // namespace gannet::internal
