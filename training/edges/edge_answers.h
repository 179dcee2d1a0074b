#pragma once

#include <functional>
#include <span>

#include "gannet/edge_predictor.h"
#include "training/edges/pair_scorer.h"

// A trained model's answers about pairs, on the CPU.
namespace gannet::internal {

// Throws if a model of these edges cannot answer for a bare pair of nodes.
void RequireNoColumnsOfItsOwn(const EdgeSet& edges);

// For a model of labels: [pairs, outputs], as of now.
at::Tensor LabelOutputsOfPairs(const SampledModel& sampled, std::span<const Link> pairs);
// The same for a split's edges. Each is hidden from the model, as in training.
at::Tensor LabelOutputsOfSplit(const SampledModel& sampled, const std::string& split);

// Gives `take` each source's best, in turn. The sources ascend.
void Recommend(const SampledModel& sampled, std::span<const NodeId> sources,
               const EdgeQuestion& question,
               const std::function<void(std::span<const Recommendation>)>& take);

}  // namespace gannet::internal
