#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gannet/encoders.h"
#include "gannet/gat_query.h"
#include "gannet/gnn_options.h"
#include "gannet/metrics.h"
#include "training/run/safetensors.h"

namespace gannet {
class EdgeSet;
class Task;
}  // namespace gannet

namespace gannet::internal {

inline constexpr const char* kAutoRecipe = "auto";

// Everything that decides the result of `gannet train`. settings_table.cc says what each field
// means, and gives its flag, default and range.
struct TrainConfig {
  std::string task_name;
  std::string target;
  bool on_edges = false;
  std::string relation;
  std::string negatives;
  std::string split_by;
  std::string recipe;
  std::string model;
  int64_t seed = 0;
  int64_t batch_size = 0;
  std::vector<int64_t> fanouts;
  bool subgraph = false;
  std::string train_split;
  int64_t hidden = 0;
  int64_t heads = 0;
  bool blocks = false;
  bool layer_norm = false;
  bool residual = false;
  double dropout = 0;
  double value_dropout = 0;
  double input_dropout = 0;
  double consistency = 0;
  double averaging = 0;
  double learning_rate = 0;
  double weight_decay = 0;
  int64_t epochs = 0;
  int64_t patience = 0;
  bool both_directions = false;
  bool time_aware = false;
  bool edge_columns = false;
  bool baselines = false;
  bool loss_decides = false;
  bool warm_start = false;
  int64_t dimensions = 0;
  bool node_embeddings = false;
  double temperature = 0;
  int64_t sampled_negatives = 0;
  std::string init;

  FeatureInfo features;
  FeatureInfo edge_features;
  FeatureInfo label;
  std::string edge_direction;
  std::string encoders;

  std::shared_ptr<const Task> task;  // The one called `task_name`, for `label`.
  std::shared_ptr<const EncodedGraph>
      inputs;                            // With the recipe `auto`: the graph, through `encoders`.
  std::shared_ptr<const EdgeSet> edges;  // With `on_edges`. `inputs` are then its own.
  std::map<std::string, std::vector<Link>> given_negatives;  // From `negatives`, by split.
  // With `warm_start`: the weights to begin with, which a resumed run lacks, and the keys of the
  // nodes whose labels those have seen, ascending.
  std::shared_ptr<const StoredTensors> first_weights;
  std::vector<uint64_t> earlier_nodes;

  bool IsAuto() const { return recipe == kAutoRecipe; }
  // Then no node is held out, and every figure is a training figure.
  bool TrainsOnAllNodes() const { return train_split == kAllNodes; }
  bool HasAttention() const;
  bool UsesEdgeFeatures() const { return !edge_features.name.empty(); }
  int64_t NextSeed() const { return seed % INT64_MAX + 1; }
  bool Sampled() const;
  bool AllowsConsistency() const;
  int64_t HiddenWidth() const { return hidden * (HasAttention() ? heads : 1); }
  int64_t layers() const { return std::ssize(fanouts); }
};

// Throws unless the settings are in range and go together.
void CheckConfig(const TrainConfig& config);

// The task's, without a deciding one if the loss is to decide.
MetricSet MetricsOf(const TrainConfig& config);

// Such as "2-layer gat, 8 heads of 8, dropout 0.6".
std::string DescribeModel(const TrainConfig& config);

// For a model with residual blocks, and for one without.
ResidualGnnOptions ResidualOptions(const TrainConfig& config, const InputShape& shape);
GnnOptions ModelOptions(const TrainConfig& config);
// For a config without `inputs`: batches without labels, which the task reads.
GATQueryOptions QueryOptions(const TrainConfig& config);

}  // namespace gannet::internal
