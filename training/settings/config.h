#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gannet/gat_query.h"
#include "gannet/gnn_options.h"

namespace gannet {
class Task;
}  // namespace gannet

namespace gannet::internal {

// Everything that decides the result of `gannet train`. settings_table.cc says what each field
// means, and gives its flag, default and range.
struct TrainConfig {
  std::string task_name;
  std::string recipe;
  std::string model;
  int64_t seed = 0;
  int64_t batch_size = 0;
  std::vector<int64_t> fanouts;
  bool subgraph = false;
  std::string train_split;
  int64_t hidden = 0;
  int64_t heads = 0;
  bool layer_norm = false;
  bool residual = false;
  double dropout = 0;
  double value_dropout = 0;
  double learning_rate = 0;
  double weight_decay = 0;
  int64_t epochs = 0;
  int64_t patience = 0;

  FeatureInfo features;
  FeatureInfo edge_features;
  FeatureInfo label;
  std::string edge_direction;

  std::shared_ptr<const Task> task;  // The one called `task_name`, for `label`.

  // Then no node is held out, and every figure is a training figure.
  bool TrainsOnAllNodes() const { return train_split == kAllNodes; }
  bool HasAttention() const;
  bool UsesEdgeFeatures() const { return !edge_features.name.empty(); }
  bool Sampled() const;
  int64_t HiddenWidth() const { return hidden * (HasAttention() ? heads : 1); }
  int64_t layers() const { return std::ssize(fanouts); }
};

// Throws unless the settings are in range and go together.
void CheckConfig(const TrainConfig& config);

GnnOptions ModelOptions(const TrainConfig& config);
// For batches without labels, which the task reads.
GATQueryOptions QueryOptions(const TrainConfig& config);

}  // namespace gannet::internal
