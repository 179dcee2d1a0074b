#pragma once

#include <memory>

#include "gannet/edge_model.h"
#include "gannet/graph_model.h"
#include "training/inference/layerwise.h"
#include "training/inference/row_order.h"
#include "training/trainer/saved_run.h"

// The model of `gannet train`, from its settings.
namespace gannet::internal {

struct BuiltInModel {
  torch::nn::Module& module() const;

  std::shared_ptr<GraphModel> network;  // One of these two is null.
  EdgeModel of_edges{nullptr};
  // With the recipe `auto`: a buffer of the module, with the cut that Classification takes.
  at::Tensor cut;
};

// Throws kResourceExhausted if training the model would not fit in memory.
void RequireRoom(const TrainConfig& config);

// The module holds the config's fitted encoders as buffers, so that they are saved with it.
BuiltInModel NewModel(const TrainConfig& config, at::Device device);
BuiltInModel LoadModel(const SavedRun& run, at::Device device);

// The config's task, with the model's cut if it has one.
std::shared_ptr<const Task> TaskOf(const TrainConfig& config, const BuiltInModel& model);

// A line for the log on that cut, or nothing if the model has none.
std::string DescribeCut(const TrainConfig& config, const BuiltInModel& model);

AnswerRules AnswerRulesOf(const SavedRun& run, const BuiltInModel& model);

// Whether InferenceOf goes layer by layer. A node that is seen at many times has no one row.
bool IsLayerwise(const TrainConfig& config);
// For a config without `inputs`: the query and the adapter that give its batches on this graph.
LayeredModel PlainLayers(const Graph& graph, const TrainConfig& config);
// The model's outputs on this graph. Throws if the graph lacks its columns.
Inference InferenceOf(const Graph& graph, const TrainConfig& config, const BuiltInModel& model,
                      at::Device device);

}  // namespace gannet::internal
