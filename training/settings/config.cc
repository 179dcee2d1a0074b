#include "training/settings/config.h"

#include <algorithm>

#include "base/fail.h"
#include "gannet/task.h"
#include "models/layer_names.h"
#include "training/settings/settings_table.h"

namespace gannet::internal {

bool TrainConfig::HasAttention() const {
  return GnnOptions{.kind = kLayerNames.Parse(model)}.HasAttention();
}

bool TrainConfig::Sampled() const { return std::ranges::count(fanouts, kAllNeighbors) < layers(); }

void CheckConfig(const TrainConfig& config) {
  CheckRanges(config);
  Require(config.HiddenWidth() <= kWidestLayer, config.heads, " heads of ", config.hidden,
          " make a layer wider than the limit of ", kWidestLayer, "; lower --heads or --hidden");
  Require(config.HasAttention() || !config.UsesEdgeFeatures(),
          "edge features are for gat and gatv2, not ", config.model);
  Require(!config.subgraph || !config.Sampled(), "the recipe ", config.recipe,
          " takes whole neighbourhoods, so it has no --fanouts");
}

GnnOptions ModelOptions(const TrainConfig& config) {
  return {.kind = kLayerNames.Parse(config.model),
          .in_features = config.features.width,
          .classes = config.task->width(),
          .layers = config.layers(),
          .hidden = config.hidden,
          .heads = config.heads,
          .edge_features = config.UsesEdgeFeatures() ? config.edge_features.width : 0,
          .layer_norm = config.layer_norm,
          .residual = config.residual,
          .dropout = {config.dropout, config.dropout, config.value_dropout},
          .sampled = config.Sampled()};
}

GATQueryOptions QueryOptions(const TrainConfig& config) {
  GATQueryOptions options{.features = config.features.name,
                          .label = std::nullopt,
                          .hops = static_cast<int>(config.layers()),
                          .shape = config.subgraph ? BatchShape::kSubGraph : BatchShape::kBlocks,
                          .degrees = NeedsDegrees(ModelOptions(config)),
                          .pad = false};
  if (config.Sampled()) options.fanouts = config.fanouts;
  if (config.UsesEdgeFeatures()) options.edge_features = config.edge_features.name;
  return options;
}

}  // namespace gannet::internal
