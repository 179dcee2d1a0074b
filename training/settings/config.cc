#include "training/settings/config.h"

#include <algorithm>

#include "base/fail.h"
#include "gannet/task.h"
#include "models/layer_names.h"
#include "training/settings/settings_table.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {

bool TrainConfig::HasAttention() const { return gannet::HasAttention(kLayerNames.Parse(model)); }

bool TrainConfig::Sampled() const { return std::ranges::count(fanouts, kAllNeighbors) < layers(); }

// With times, a node of the future must not train.
bool TrainConfig::AllowsConsistency() const {
  const bool timed = inputs && inputs->shape().timed;
  return task_name == kClassifyTask && label.width == 1 && !on_edges && !subgraph && !timed;
}

void CheckConfig(const TrainConfig& config) {
  CheckRanges(config);
  Require(config.HiddenWidth() <= kWidestLayer, config.heads, " heads of ", config.hidden,
          " make a layer wider than the limit of ", kWidestLayer, "; lower --heads or --hidden");
  Require(config.HasAttention() || !config.UsesEdgeFeatures(),
          "edge features are for gat and gatv2, not ", config.model);
  Require(!config.subgraph || !config.Sampled(), "the recipe ", config.recipe,
          " takes whole neighbourhoods, so it has no --fanouts");
  const bool parts_for_edges = config.dimensions > 0 || config.node_embeddings ||
                               config.temperature > 0 || config.sampled_negatives > 0;
  Require(config.on_edges || !parts_for_edges, "--dimensions, --node-embeddings, --temperature ",
          "and --sampled-negatives are for a model of edges, and for --task embed");
  Require(config.label.name.empty() || (config.temperature == 0 && config.sampled_negatives == 0),
          "--temperature and --sampled-negatives are for --task link and --task embed");
  Require(config.negatives.empty() || config.task_name == kLinkTask,
          "--negatives is for --task link");
  Require(config.consistency == 0 || config.AllowsConsistency(),
          "--consistency is for nodes that have one class each and no times, and not for the "
          "recipe tutorial");
  const bool parts_of_auto =
      config.blocks || config.both_directions || config.time_aware || config.input_dropout > 0;
  Require(config.IsAuto() || !parts_of_auto, "--blocks, --both-directions, --time-aware and ",
          "--input-dropout are for the recipe auto, not ", config.recipe);
}

MetricSet MetricsOf(const TrainConfig& config) {
  MetricSet metrics = config.task->metrics();
  if (config.loss_decides) metrics.deciding.clear();
  return metrics;
}

namespace {

std::string DescribeLayers(const TrainConfig& config) {
  const bool drops_inputs = config.blocks && config.inputs &&
                            config.inputs->shape().narrow_width < config.inputs->shape().node_width;
  return Text(
      config.layers(), "-layer ", config.model, config.blocks ? " in blocks, " : ", ",
      config.HasAttention() ? Text(config.heads, " heads of ") : "width ", config.hidden,
      config.layer_norm ? ", layer norm" : "", config.residual ? ", residuals" : "",
      config.UsesEdgeFeatures() ? Text(", ", config.edge_features.width, " edge features") : "",
      config.inputs && config.inputs->shape().directed ? ", directed" : "", ", dropout ",
      config.dropout, drops_inputs ? Text(", input dropout ", config.input_dropout) : "");
}

}  // namespace

std::string DescribeModel(const TrainConfig& config) {
  if (!config.on_edges) return DescribeLayers(config);
  std::string text = Text("vectors of ", config.dimensions, " from inputs",
                          config.node_embeddings ? " and embeddings" : "");
  if (config.label.name.empty()) {
    text += Text(" over ", config.layers(), config.layers() == 1 ? " hop" : " hops",
                 ", temperature ", config.temperature);
  }
  return config.blocks ? Text(text, ", beside a ", DescribeLayers(config)) : text;
}

ResidualGnnOptions ResidualOptions(const TrainConfig& config, const InputShape& shape) {
  return {.kind = kLayerNames.Parse(config.model),
          .in_features = shape.node_width,
          .narrow_features = shape.narrow_width,
          .outputs = config.task->width(),
          .layers = config.layers(),
          .hidden = config.hidden,
          .heads = config.heads,
          .edge_features = shape.edge_width,
          .typical_degree = shape.degree,
          .layer_norm = config.layer_norm,
          .residual = config.residual,
          .dropout = config.dropout,
          .input_dropout = config.input_dropout,
          .sampled = config.Sampled()};
}

GnnOptions ModelOptions(const TrainConfig& config) {
  int64_t edge_features = config.UsesEdgeFeatures() ? config.edge_features.width : 0;
  if (config.inputs && config.HasAttention()) edge_features = config.inputs->shape().edge_width;
  return {.kind = kLayerNames.Parse(config.model),
          .in_features = config.inputs ? config.inputs->shape().node_width : config.features.width,
          .classes = config.task->width(),
          .layers = config.layers(),
          .hidden = config.hidden,
          .heads = config.heads,
          .edge_features = edge_features,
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
