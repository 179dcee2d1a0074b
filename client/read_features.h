#pragma once

#include "gannet/gat_query.h"

namespace gannet::internal {

// Gives a batch that has no features yet those of its nodes, as of its times, and their width.
// Nodes after the first `num_nodes` are padding, and get zeros or empty rows.
void ReadFeatures(const Graph& graph, const FeatureKey& feature, FeatureForm form,
                  float missing_value, Batch& batch);

}  // namespace gannet::internal
