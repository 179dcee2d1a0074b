#include "training/explain/explain.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "encoders/columns.h"
#include "encoders/items.h"
#include "gannet/loader.h"
#include "training/inference/model_layers.h"
#include "training/loop/evaluate.h"
#include "training/tasks/target_column.h"

namespace gannet::internal {
namespace {

constexpr int64_t kEdgesOfAStandIn = 2;

std::vector<std::string> PlainInputNames(const FeatureInfo& feature) {
  std::vector<std::string> names = NamesOfNumbers(feature);
  names.resize(feature.width, std::string(names[0]));
  return names;
}

// Without fanouts, over whole neighbourhoods.
Batch PlainBatch(const NodeModel& trained, std::span<const NodeId> seeds,
                 const std::vector<int64_t>& fanouts) {
  LayeredModel layers = PlainLayers(trained.graph, trained.config);
  layers.query.feature_form = layers.adapter.form();
  layers.query.fanouts = fanouts;
  if (!fanouts.empty()) layers.query.shape = BatchShape::kBlocks;
  Batch batch = GATQuery(trained.graph, layers.query)(seeds);
  layers.adapter.AdaptNodes(batch);
  layers.adapter.AdaptEdges(batch);
  return batch;
}

NeighborhoodSource SourceOfBatches(const NodeModel& trained) {
  const TrainConfig& config = trained.config;
  if (config.inputs) return EncodedSource(trained.graph, *config.inputs);
  return {trained.graph,
          {PlainInputNames(config.features), PlainInputNames(config.edge_features)},
          [&trained](std::span<const NodeId> seeds) {
            return PlainBatch(trained, seeds, {kEdgesOfAStandIn});
          }};
}

// Either as in training, or as in prediction.
TensorBatch BatchAround(const NodeModel& trained, std::span<const NodeId> seeds,
                        bool as_in_training) {
  const TrainConfig& config = trained.config;
  const bool sampled = config.Sampled() && (as_in_training || !IsLayerwise(config));
  if (!config.inputs) {
    return ToTensors(PlainBatch(trained, seeds, sampled ? config.fanouts : std::vector<int64_t>()),
                     trained.device);
  }
  const std::vector<int64_t> whole(config.layers(), kAllNeighbors);
  const RandomKey key{static_cast<uint64_t>(config.seed)};
  return ToTensors(config.inputs->Sample(seeds, sampled ? config.fanouts : whole, key),
                   trained.device);
}

// For a column with one number, category or text.
std::string ValueAt(const Graph& graph, NodeId node, const std::string& name) {
  const std::optional<TargetColumn> column = TargetColumn::Find(graph, name);
  if (!column || HoldsTimes(column->feature())) return "";
  const std::array nodes{node};
  if (column->holds_text()) return Join(column->Words(nodes)[0], "|");
  const double number = column->Numbers(nodes)[0];
  return std::isnan(number) ? "" : Text(number);
}

}  // namespace

NeighborhoodSource EncodedSource(const Graph& graph, const EncodedGraph& inputs) {
  return {graph, inputs.input_names(), [inputs](std::span<const NodeId> seeds) {
            return inputs.Sample(seeds, {kEdgesOfAStandIn});
          }};
}

Focus ChooseFocus(const Task& task, const at::Tensor& outputs, const std::string& answer,
                  Explanation& explanation) {
  if (!outputs.isfinite().all().item<bool>())
    Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
  const Focus focus =
      answer.empty() ? Focus(task, ToArray<float>(outputs)) : Focus(task, answer, "--class");
  explanation.answer = focus.name();
  explanation.score = focus.Of(outputs).item<double>();
  if (focus.is_class()) explanation.probability = 1 / (1 + std::exp(-explanation.score));
  return focus;
}

std::vector<ColumnImportance> ImportanceIn(const Explanation& explanation) {
  std::vector<ColumnImportance> columns;
  for (const ColumnEffect& column : explanation.columns) {
    if (!std::isfinite(column.effect())) return {};
    columns.push_back({column.column, column.of_edges, column.effect()});
  }
  std::ranges::stable_sort(columns, std::greater(), &ColumnImportance::loss);
  return columns;
}

Explanation ExplainNode(const NodeModel& trained, NodeId node, const std::string& answer) {
  constexpr size_t kColumnsWithValues = 100;
  GraphModel& network = *trained.model.network;
  const EvaluationMode mode(network);
  const std::array seeds{node};
  Explanation explanation{.nodes = trained.graph.Names(seeds)};
  const TensorBatch batch = BatchAround(trained, seeds, /*as_in_training=*/false);
  const Focus focus = ChooseFocus(trained.task, network.forward(batch), answer, explanation);

  const NeighborhoodSource source = SourceOfBatches(trained);
  VariedBatch varied(batch, /*own_nodes=*/1, source, kRoundsOfAnExplanation);
  const auto score = [&](std::span<const NodeInput> values) {
    return focus.Of(network.forward(varied.With(values))).sum();
  };
  varied.Describe(Attribute(varied.inputs(), varied.rounds(), trained.device, score), explanation);
  varied.Finish(explanation);
  for (size_t i = 0; i < std::min(explanation.columns.size(), kColumnsWithValues); ++i) {
    ColumnEffect& column = explanation.columns[i];
    if (!column.of_edges && column.own != 0)
      column.value = ValueAt(trained.graph, node, column.column);
  }
  return explanation;
}

std::vector<ColumnImportance> NodeImportance(const NodeModel& trained, const std::string& split) {
  GraphModel& network = *trained.model.network;
  const EvaluationMode mode(network);
  const Graph& graph = trained.graph;
  const Array<NodeId> seeds =
      graph.NodesAt(split, SpreadPositions(SplitSize(graph, split), kExamplesOfImportance));
  const at::Tensor targets = trained.task.Targets(graph)(seeds).to(trained.device);
  if (!trained.task.Labelled(targets).any().item<bool>()) return {};

  const NeighborhoodSource source = SourceOfBatches(trained);
  VariedBatch varied(BatchAround(trained, seeds, /*as_in_training=*/true), std::ssize(seeds),
                     source, kRoundsOfImportance);
  const auto gain = [&](std::span<const NodeInput> values) {
    const Loss loss = trained.task.LossOf(network.forward(varied.With(values)), targets);
    return -loss.sum / static_cast<double>(loss.count);
  };
  Explanation effects;
  varied.Describe(Attribute(varied.inputs(), varied.rounds(), trained.device, gain), effects);
  return ImportanceIn(effects);
}

}  // namespace gannet::internal
