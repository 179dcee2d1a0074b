#include "gannet/gat_query.h"

#include <numeric>
#include <utility>

#include "client/padding.h"
#include "client/read_features.h"
#include "gannet/subgraph.h"
#include "graph_engine/query/feature_writer.h"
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
    batch.label_width = graph_.NodeFeatureInfo(*options_.label).width;
    batch.labels = graph_.NodeFeatures<int64_t>(seeds, *options_.label, filter.times);
  } else {
    batch.labels.assign(seeds.size(), -1);
  }
  if (options_.edge_features) {
    batch.edge_feature_width = graph_.EdgeFeatureInfo(*options_.edge_features).width;
  }

  const internal::Padding padding(options_);
  padding.Apply(batch);
  if (options_.features) {
    internal::ReadFeatures(graph_, *options_.features, options_.feature_form, batch);
  }
  if (batch.sparse_features) padding.Apply(*batch.sparse_features);
  return batch;
}

}  // namespace gannet
