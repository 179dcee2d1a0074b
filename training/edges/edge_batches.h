#pragma once

#include <span>
#include <string>

#include "training/edges/edge_set_state.h"

namespace gannet::internal {

// These pairs alone, without negatives or labels.
EdgeBatch BatchOfPairs(const EdgeSetState& set, std::span<const Link> pairs, const EdgeView& view,
                       const EdgeBatchOptions& options, const RandomKey& key);

// As a Task takes them: int64 places of classes, or doubles.
at::Tensor LabelsOf(const EdgeSetState& set, std::span<const Link> links);

Examples<EdgeBatch> LinkExamples(const EdgeSet& edges, const std::string& split,
                                 const EdgeBatchOptions& options);

}  // namespace gannet::internal
