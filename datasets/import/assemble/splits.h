#pragma once

#include <functional>
#include <map>
#include <string>

#include "datasets/import/assemble/joined_nodes.h"
#include "datasets/import/context.h"

namespace gannet::internal {

// Gives each node, in the order of ranks, a bit for each of kSplitNames.
using SplitBits = std::function<int(Rank)>;

// What the tables or the options say. Null if they say nothing.
SplitBits GivenSplits(const StagedGraph& graph, const JoinedNodes& nodes,
                      const ImportOptions& options);

// The ranks in each split. The summary gets their sizes, and their `origin`.
std::map<std::string, Spool> ListSplits(const SplitBits& bits_of, const std::string& origin,
                                        const JoinedNodes& nodes, bool labelled,
                                        const ImportContext& context);

// The splits that the input or the options give, or else a seeded one that is stratified by class.
// `labels` may be null.
std::map<std::string, Spool> SplitsOf(const StagedGraph& graph, const JoinedNodes& nodes,
                                      const FeatureSource* labels, const ImportContext& context);

}  // namespace gannet::internal
