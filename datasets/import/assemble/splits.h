#pragma once

#include <map>
#include <string>

#include "datasets/import/assemble/joined_nodes.h"
#include "datasets/import/context.h"

namespace gannet::internal {

// The splits that the input or the options give, or else a seeded one that is stratified by class.
// `labels` may be null.
std::map<std::string, Spool> SplitsOf(const StagedGraph& graph, const JoinedNodes& nodes,
                                      const FeatureSource* labels, const ImportContext& context);

}  // namespace gannet::internal
