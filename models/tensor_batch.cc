#include "gannet/tensor_batch.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>

#include <ATen/TensorOperators.h>
#include "base/fail.h"
#include "client/batch_fields.h"
#include "ops/adjacency_state.h"
#include "ops/operands.h"

namespace gannet {
namespace {

template <class T>
at::Tensor Appended(const at::Tensor& values, T last) {
  return at::cat({values, at::full({1}, last, values.options())});
}

// For each edge with self loops, its place among the edges without. For a loop it is the place
// after the last. A mask would be simpler, but selecting by one makes the host wait for a GPU.
at::Tensor PlacesWithoutLoops(const Adjacency& adjacency) {
  const internal::AdjacencyState& state = internal::AdjacencyState::Of(adjacency);
  const Adjacency& sources = state.SelfLoopSources();
  const at::Tensor first_sources = sources.offsets().narrow(0, 0, sources.num_rows());
  const at::Tensor loops = state.WithSelfLoops().offsets().slice(0, 1) - 1;
  // A last loop that is alone in its row has no source, and points past the end.
  return Appended(sources.columns(), 0)
      .index_select(0, first_sources)
      .index_fill_(0, loops, adjacency.num_edges());
}

EdgeTensors EdgesWithLoops(EdgeTensors edges, const Adjacency& adjacency) {
  const int64_t count = adjacency.num_edges();
  at::Tensor places;
  internal::ForEachEdgeField(
      [&](const auto& field, at::Tensor& values) {
        if (!values.defined()) return;
        internal::Require(
            values.dim() == 1 && values.numel() == count && values.device() == adjacency.device(),
            "the block's edges.", field.name, " must be [edges = ", count, "] on ",
            adjacency.device(), ", got ", values.sizes(), " on ", values.device());
        if (!places.defined()) places = PlacesWithoutLoops(adjacency);
        values = Appended(values, field.self_loop).index_select(0, places);
      },
      edges);
  return edges;
}

}  // namespace

at::Tensor Project(const NodeInput& input, const at::Tensor& weight, const Dropout& dropout) {
  const auto* sparse = std::get_if<SparseMatrix>(&input);
  return sparse != nullptr ? SparseLinear(*sparse, weight, dropout)
                           : Linear(KeyedDropout(std::get<at::Tensor>(input), dropout), weight);
}

TensorBlock TensorBlock::WithSelfLoops() const {
  const internal::AdjacencyState& state = internal::AdjacencyState::Of(adjacency);
  TensorBlock looped = *this;
  looped.adjacency = state.WithSelfLoops();
  looped.edges = EdgesWithLoops(edges, adjacency);
  if (!edge_features.defined()) return looped;
  const at::Tensor rows =
      internal::EdgeOperand("the block's edge_features", edge_features, adjacency, {{"width"}});
  looped.edge_features =
      Aggregate(state.SelfLoopSources(), rows.unsqueeze(1), {}, Reduce::kMean).squeeze(1);
  return looped;
}

TensorBlock TensorBatch::Layer(int64_t layer, int64_t layers) const {
  const bool shared = shape == BatchShape::kSubGraph;
  internal::RequireInRange("a layer", layer, 0, layers - 1);
  internal::Require(std::ssize(adjacencies) == (shared ? 1 : layers), "the model has ", layers,
                    " layers and the batch has ", adjacencies.size(),
                    " blocks; ask for a hop or a fanout for each layer");
  const int64_t block = shared ? 0 : layer;
  return {.adjacency = adjacencies[block],
          .key = {key.seed, key.step, key.layer + static_cast<uint32_t>(layer)},
          .ids = nodes,
          .degrees = degrees,
          .edge_features = edge_features.empty() ? at::Tensor() : edge_features.at(block),
          .times = times,
          .edges = edges.empty() ? EdgeTensors() : edges.at(block)};
}

}  // namespace gannet
