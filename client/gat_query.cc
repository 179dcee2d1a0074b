#include "gannet/gat_query.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "client/missing_numbers.h"
#include "client/padding.h"
#include "client/read_features.h"
#include "gannet/subgraph.h"
#include "graph_engine/query/feature_writer.h"
#include "graph_engine/query/type_names.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet {
namespace {

using internal::Require;
using internal::RequireInRange;

Blocks AsOneBlock(SubGraphResult subgraph) {
  const int64_t nodes = std::ssize(subgraph.nodes);
  Block block{.num_rows = nodes, .num_columns = nodes, .offsets = Array<int64_t>(nodes + 1, 0)};
  block.columns.reserve(subgraph.edges.size());
  for (const LocalEdge& edge : subgraph.edges) {
    ++block.offsets[edge.source + 1];
    block.columns.push_back(edge.target);
  }
  std::partial_sum(block.offsets.begin(), block.offsets.end(), block.offsets.begin());
  Blocks blocks{.nodes = std::move(subgraph.nodes),
                .seed_positions = std::move(subgraph.seed_positions)};
  blocks.blocks.push_back(std::move(block));
  return blocks;
}

Blocks Neighborhood(const Graph& graph, const GATQueryOptions& options,
                    std::span<const NodeId> seeds, const RandomKey& key,
                    const BatchFilter& filter) {
  if (options.shape == BatchShape::kBlocks) {
    BlockOptions sample{.fanouts = options.fanouts,
                        .strategy = options.strategy,
                        .key = key,
                        .filter = {options.edge_types, filter.times, filter.excluded},
                        .edge_weights = options.edge_columns.weights,
                        .edge_types = options.edge_columns.types,
                        .degrees = options.degrees,
                        .edge_times = options.edge_columns.times};
    if (options.edge_features) sample.edge_features = {*options.edge_features};
    return SampleBlocks(graph, seeds, sample);
  }
  Require(filter.times.empty(),
          "a subgraph has each node once, so it cannot keep times apart; use blocks");
  Require(filter.excluded.empty(), "a subgraph has every edge; to leave some out, use blocks");
  Blocks blocks = AsOneBlock(SubGraph(graph, seeds, {options.hops, options.edge_types}));
  if (options.degrees) blocks.degrees = graph.Degrees(blocks.nodes, {options.edge_types});
  return blocks;
}

// Classes may be stored as floats, as DeepGNN's are.
int64_t WholeLabelOrNone(double label) {
  const bool whole = label == std::trunc(label) && std::abs(label) < 0x1p63;
  return whole ? static_cast<int64_t>(label) : -1;
}

void ReadSeedLabels(const Graph& graph, const FeatureKey& key, std::span<const NodeId> seeds,
                    std::span<const Time> times, Batch& batch) {
  const FeatureInfo& label = graph.NodeFeatureInfo(key);
  batch.label_width = label.width;
  batch.has_label_values = label.dtype >= DType::kFloat16;
  if (!batch.has_label_values) {
    batch.labels = graph.NodeFeatures<int64_t>(seeds, key, times);
    return;
  }
  Array<double> exact(seeds.size());
  batch.label_values.resize(seeds.size());
  graph.ReadNodeFeatures(seeds, {{key, exact}, {key, batch.label_values}}, times);
  for (const double value : exact) batch.labels.push_back(WholeLabelOrNone(value));
}

void CheckEdgeColumns(const GATQueryOptions& options) {
  const EdgeColumns& columns = options.edge_columns;
  Require(!columns.positions,
          "a batch has no edge positions; to read an edge feature, set edge_features");
  Require(
      options.shape == BatchShape::kBlocks || !(columns.weights || columns.types || columns.times),
      "a subgraph's added edges have no weights, types or times; for edge columns, use blocks");
}

void CheckCapacity(const Capacity& capacity) {
  RequireInRange("the capacity for nodes", capacity.nodes, 1, INT32_MAX);
  RequireInRange("the capacity for seeds", capacity.seeds, 1, capacity.nodes);
  RequireInRange("the capacity for edges", capacity.edges, 0, INT32_MAX);
  RequireInRange("the capacity for feature values", capacity.feature_values, 0, INT32_MAX);
}

}  // namespace

GATQuery::GATQuery(Graph graph, GATQueryOptions options)
    : graph_(std::move(graph)), options_(std::move(options)) {
  const Array<TypeId> types =
      TypeNumbers(graph_.info(), internal::Scope::kEdge, options_.edge_types);
  options_.edge_types = TypeList(types.begin(), types.end());
  if (options_.features) {
    const FeatureInfo& features = graph_.NodeFeatureInfo(*options_.features);
    Require(features.kind != FeatureKind::kString, "feature \"", features.name,
            "\" holds strings, and a model needs numbers");
  }
  if (options_.label) {
    const FeatureInfo& label = graph_.NodeFeatureInfo(*options_.label);
    Require(label.kind != FeatureKind::kString &&
                (label.width == 1 || label.width == std::ssize(label.classes)),
            "feature \"", label.name,
            "\" cannot be the label: a label is one number a node, or one for each class");
  }
  if (options_.edge_features) {
    internal::DenseElements(0,
                            graph_.EdgeFeatureInfo(*options_.edge_features));  // Refuses strings.
    Require(options_.shape == BatchShape::kBlocks,
            "a subgraph's added edges have no features; for edge features, use blocks");
  }
  CheckEdgeColumns(options_);
  Require(options_.shape == BatchShape::kBlocks || options_.fanouts.empty(),
          "a subgraph has whole neighbourhoods; for fanouts, use blocks");
  if (options_.fanouts.empty()) {
    RequireInRange("the number of hops", options_.hops, 1, internal::kMaxHops);
    options_.fanouts.assign(options_.hops, kAllNeighbors);
  }
  for (const int64_t fanout : options_.fanouts) internal::CheckFanout(options_.strategy, fanout);
  Require(options_.pad || !options_.capacity, "a capacity needs padding");
  if (options_.capacity) CheckCapacity(*options_.capacity);
}

Batch GATQuery::operator()(std::span<const NodeId> seeds, const RandomKey& key,
                           const BatchFilter& filter) const {
  Batch batch{Neighborhood(graph_, options_, seeds, key, filter)};
  batch.shape = options_.shape;
  batch.key = key;
  batch.num_seeds = std::ssize(seeds);
  batch.num_nodes = std::ssize(batch.nodes);
  batch.input_mask.assign(batch.num_nodes, 0);
  for (const int32_t position : batch.seed_positions) batch.input_mask[position] = 1;
  if (options_.label) {
    ReadSeedLabels(graph_, *options_.label, seeds, filter.times, batch);
  } else {
    batch.labels.assign(seeds.size(), -1);
  }
  if (options_.edge_features) {
    const FeatureInfo& features = graph_.EdgeFeatureInfo(*options_.edge_features);
    batch.edge_feature_width = features.width;
    for (Block& block : batch.blocks) {
      if (features.missing) internal::FillMissing(block.features[0], options_.missing_value);
    }
  }

  const internal::Padding padding(options_);
  padding.Apply(batch);
  if (options_.features) {
    internal::ReadFeatures(graph_, *options_.features, options_.feature_form,
                           options_.missing_value, batch);
  }
  if (batch.sparse_features) padding.Apply(*batch.sparse_features);
  return batch;
}

}  // namespace gannet
