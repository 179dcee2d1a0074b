#pragma once

#include "datasets/import/update/updated_nodes.h"

namespace gannet::internal {

// A node is in the split that the update's tables give it, or else in its old one. Where the old
// splits were drawn, a node that gets its first label is drawn into one by its id. `labels` may be
// null.
std::map<std::string, Spool> UpdatedSplits(const BaseGraph& base, const ImportRecord& record,
                                           const UpdatedNodes& nodes, const StagedGraph& graph,
                                           const FeatureSource* labels,
                                           const ImportContext& context);

}  // namespace gannet::internal
