#pragma once

#include <map>
#include <string>

#include "gannet/score.h"
#include "training/inference/layerwise.h"
#include "training/inputs/training_data.h"

namespace gannet::internal {

// The nodes of `split` that are in the run's training split too, on the run's own graph.
Array<NodeId> TrainedNodesIn(const Graph& graph, const std::string& split,
                             const TrainConfig& config);
// On another graph: those whose labels the run saw.
Array<NodeId> TrainedNodesIn(const Graph& graph, const std::string& split,
                             const TrainingData& data);

// Gives no label to those of `nodes` that are among `hidden`, which ascend.
void HideLabels(std::span<const NodeId> hidden, std::span<const NodeId> nodes,
                std::span<int64_t> labels);

// From the outputs that `gannet predict` writes. `splits` has, for each split to score, the nodes
// to leave out of it. A split without another labelled node gets no score.
std::map<std::string, Score> ScoreSplits(const Graph& graph, const TrainConfig& config,
                                         const LayerFunction& layers,
                                         const std::map<std::string, Array<NodeId>>& splits,
                                         InferenceOptions options);

}  // namespace gannet::internal
