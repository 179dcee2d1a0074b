#pragma once

#include <functional>
#include <memory>
#include <span>

#include "gannet/edge_model.h"
#include "training/edges/edge_set_state.h"

namespace gannet::internal {

// A way to score pairs of nodes: a model, or a baseline. Scores are on the CPU, and finite.
//
// A score is the product of two nodes' rows plus a function of the pair's features, so that one
// source can be scored against every candidate by one matrix product.
struct PairScorer {
  struct Rows {
    at::Tensor as_sources;
    at::Tensor as_targets;
  };

  std::function<Rows(std::span<const NodeId> distinct_nodes, const EdgeView& view)> rows;
  std::function<at::Tensor(const at::Tensor& pair_features)> of_pairs;  // Optional.
};

// A model with what makes its inputs in evaluation.
struct SampledModel {
  // EdgeModel::NodeRows for any number of distinct nodes, on the model's device.
  at::Tensor NodeRows(std::span<const NodeId> nodes, const EdgeView& view) const;

  EdgeModel model;
  EdgeSet edges;
  EdgeBatchOptions batches;
  RandomKey key;
};

PairScorer ModelScorer(const SampledModel& sampled);
// The logarithm of 1 plus the number of the target's edges, and of the common neighbours.
PairScorer PopularityScorer(const EdgeSet& edges);
PairScorer CommonNeighborScorer();

// [pairs]
at::Tensor ScorePairs(const EdgeSetState& set, const PairScorer& scorer,
                      std::span<const Link> pairs, const EdgeView& view);

// Calls visit(source, its score with each of set.candidates) for each of the sources, which ascend.
// The source itself and nodes of a wrong type have the score kUnranked. The calls come in order and
// one at a time, from several threads. Each holds a few million scores at most.
void ScoreCandidates(const EdgeSetState& set, const PairScorer& scorer,
                     std::span<const NodeId> sources, const EdgeView& view,
                     const std::function<void(NodeId, std::span<float>)>& visit);

}  // namespace gannet::internal
