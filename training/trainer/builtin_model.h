#pragma once

#include "gannet/gnn.h"
#include "training/inference/layerwise.h"
#include "training/trainer/saved_run.h"

// The model of `gannet train`, from its settings.
namespace gannet::internal {

// Throws kResourceExhausted if training the model would not fit in memory.
void RequireRoom(const TrainConfig& config);

Gnn NewModel(const TrainConfig& config, at::Device device);
Gnn LoadModel(const SavedRun& run, at::Device device);

// The model in the form that ByLayer runs on this graph. Throws if the graph lacks its columns.
LayeredModel LayersOn(const Graph& graph, const TrainConfig& config, const Gnn& model,
                      at::Device device);

}  // namespace gannet::internal
