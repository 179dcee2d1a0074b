#pragma once

#include "gannet/explanation.h"
#include "gannet/run.h"
#include "training/explain/varied_batch.h"
#include "training/tasks/focus.h"
#include "training/trainer/builtin_model.h"

namespace gannet::internal {

inline constexpr int64_t kRoundsOfAnExplanation = 4096;
inline constexpr int64_t kRoundsOfImportance = 24;
inline constexpr int64_t kExamplesOfImportance = 512;

// A built-in model of nodes, on a graph.
struct NodeModel {
  const Graph& graph;
  const TrainConfig& config;
  const BuiltInModel& model;
  const Task& task;
  at::Device device;
};

// `answer` is a class, or empty for the predicted one.
Explanation ExplainNode(const NodeModel& trained, NodeId node, const std::string& answer);

// By how much each column lowers the mean loss of some labelled nodes of the split.
std::vector<ColumnImportance> NodeImportance(const NodeModel& trained, const std::string& split);

// The rest is shared with the explanations of links.

NeighborhoodSource EncodedSource(const Graph& graph, const EncodedGraph& inputs);
// `outputs` is [1, width]. It sets the explanation's answer, score and probability.
Focus ChooseFocus(const Task& task, const at::Tensor& outputs, const std::string& answer,
                  Explanation& explanation);
// From the effects on minus the loss, the highest first.
std::vector<ColumnImportance> ImportanceIn(const Explanation& explanation);

}  // namespace gannet::internal
