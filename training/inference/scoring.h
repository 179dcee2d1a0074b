#pragma once

#include <map>

#include "gannet/task.h"
#include "training/inference/inference.h"
#include "training/inputs/training_data.h"

namespace gannet::internal {

Array<NodeId> NodesInBoth(const Graph& graph, const std::string& split, const std::string& other);

// The nodes of a split that have these keys, as TrainingData lists them.
Array<NodeId> TrainedNodesIn(const Graph& graph, const std::string& split,
                             std::span<const uint64_t> trained);

// Throws unless the piece has as many numbers for a node as the task takes.
void RequireTaskWidth(const LayerPiece& piece, const Task& task);

// From the outputs that `gannet predict` writes. `splits` has, for each split to score, the nodes
// to leave out of it, ascending. A split without another labelled node gets no score.
std::map<std::string, Score> ScoreSplits(const Graph& graph, const Task& task,
                                         const Inference& inference,
                                         const std::map<std::string, Array<NodeId>>& splits,
                                         InferenceOptions options);

}  // namespace gannet::internal
