#pragma once

#include <optional>

#include "training/inputs/training_data.h"

// A run on a graph other than the one that it was trained on. `data` is absent for a run that has
// no description of its own graph.
namespace gannet::internal {

// Throws kFailedPrecondition if the model would misread the graph's edges or structural features.
// InputAdapter sees to the columns.
void CheckOtherGraph(const Graph& graph, const TrainConfig& config,
                     const std::optional<TrainingData>& data);

// The part of that which is about the edges. `trained` is as EdgeDirection gives it.
void CheckDirection(const Graph& graph, const std::string& trained,
                    const std::optional<TrainingData>& data);

}  // namespace gannet::internal
