#include "gannet/tensor_batch.h"

#include "base/fail.h"
#include "ops/adjacency_state.h"
#include "ops/operands.h"

namespace gannet {

at::Tensor Project(const NodeInput& input, const at::Tensor& weight, const Dropout& dropout) {
  const auto* sparse = std::get_if<SparseMatrix>(&input);
  return sparse != nullptr ? SparseLinear(*sparse, weight, dropout)
                           : Linear(KeyedDropout(std::get<at::Tensor>(input), dropout), weight);
}

TensorBlock TensorBlock::WithSelfLoops() const {
  const internal::AdjacencyState& state = internal::AdjacencyState::Of(adjacency);
  TensorBlock looped = *this;
  looped.adjacency = state.WithSelfLoops();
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
  return {adjacencies[shared ? 0 : layer],
          {key.seed, key.step, key.layer + static_cast<uint32_t>(layer)},
          nodes,
          degrees,
          edge_features.empty() ? at::Tensor() : edge_features.at(shared ? 0 : layer)};
}

}  // namespace gannet
