#pragma once

#include "datasets/import/update/updated_edges.h"
#include "datasets/import/update/updated_labels.h"

// The features after an update. They are the old graph's, in its order, kinds and scaling. Where a
// table has a row for a node, the columns that the table has take the place of the old values.
namespace gannet::internal {

// By rank. Structural features are left as they were stored. Throws for a column that the old graph
// lacks.
std::vector<FeatureSource> UpdatedNodeFeatures(const BaseGraph& base, const UpdatedNodes& nodes,
                                               const StagedGraph& graph,
                                               const ImportContext& context);

// By handle.
std::vector<FeatureSource> UpdatedEdgeFeatures(const BaseGraph& base, const UpdatedEdges& edges,
                                               const StagedGraph& graph,
                                               const ImportContext& context);

// Settles what follows from all of a feature's values: its classes, and whether it has gaps.
FeatureSource Settled(FeatureSource source, const ItemWalk& walk);

}  // namespace gannet::internal
