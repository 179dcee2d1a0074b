#pragma once

#include "datasets/import/summary.h"
#include "graph_engine/build/edge_sort.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// Inputs for a graph that has none: where each node lies among the others, and its degree.
FeatureSource StructuralFeatures(Scratch& scratch, const NodeOrder& nodes, const SortedEdges& edges,
                                 Summary& summary);

}  // namespace gannet::internal
