#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "gannet/graph.h"
#include "training/run/run_record.h"

namespace gannet::internal {

// Everything that decides the result of `gannet train`. It is saved as the run's settings.
struct TrainConfig {
  std::string recipe;
  std::string model = "gat";
  uint64_t seed = 0;
  int64_t batch_size = 0;                                      // 0: the whole split at once.
  std::vector<int64_t> fanouts{kAllNeighbors, kAllNeighbors};  // One for each layer.
  bool subgraph = false;                                       // DeepGNN's shape of batch.
  std::string train_split = "train";
  int64_t hidden = 8;
  int64_t heads = 8;
  bool layer_norm = false;
  bool residual = false;
  double dropout = 0;        // On each layer's input, and on attention weights.
  double value_dropout = 0;  // On a GAT's projected features.
  double learning_rate = 0.005;
  double weight_decay = 5e-4;
  // The model's inputs and outputs, as the graph that it was trained on describes them.
  FeatureInfo features;
  FeatureInfo edge_features;  // Without a name if there are none.
  FeatureInfo label;
  std::string edge_direction;  // See EdgeDirection. Empty in a stored run that did not record it.
  // These two may change when a run is resumed, so they are notes and not settings.
  int64_t epochs = 0;
  int64_t patience = 0;

  // Then no node is held out, and every figure is a training figure.
  bool TrainsOnAllNodes() const { return train_split == kAllNodes; }
  bool HasAttention() const { return model == "gat" || model == "gatv2"; }
  bool UsesEdgeFeatures() const { return !edge_features.name.empty(); }
  bool Sampled() const;
  int64_t HiddenWidth() const { return hidden * (HasAttention() ? heads : 1); }
  double ApproximateWeights() const;
  int64_t layers() const { return std::ssize(fanouts); }
};

inline constexpr std::array<std::string_view, 4> kModels{"gat", "gatv2", "gcn", "sage"};
inline constexpr std::array<std::string_view, 4> kRecipes{"paper", "tutorial", "small", "large"};

// The settings for this graph's "features" and "label". Without a name, the recipe that suits it.
TrainConfig Recipe(std::string name, const std::string& model, const Graph& graph);

// Throws unless the settings are in range and go together.
void CheckConfig(const TrainConfig& config);

// Whether the graph has the split, and a labelled node in it.
bool HasLabels(const Graph& graph, const std::string& split);

// For several labels a node.
inline bool IsMultiLabel(const FeatureInfo& label) { return label.width > 1; }

Settings EncodeConfig(const TrainConfig& config);
TrainConfig DecodeConfig(const RunRecord& record, const std::filesystem::path& origin);

}  // namespace gannet::internal
