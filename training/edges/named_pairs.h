#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "training/edges/edge_set_state.h"

namespace gannet::internal {

// Throws unless one of the set's links could join the two nodes, which have these names.
void RequireJoinable(const EdgeSetState& set, const Link& pair, std::span<const std::string> names);

// The pairs of a user's table, in its order. With a split, the rows that the table puts in another
// are left out. Throws for a node that the graph lacks, or that no such link could have.
std::vector<Link> ReadPairs(const EdgeSetState& set, const std::filesystem::path& file,
                            const std::string& split);

}  // namespace gannet::internal
