#pragma once

#include <span>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace gannet::internal {

// The numbers that a label's classes spell, as ratings do. Throws kFailedPrecondition for a word.
std::vector<double> NumbersOfClasses(const FeatureInfo& label);

// The values of the edge feature `name`, as places in `classes` or, if there are none, as numbers.
// NaN for an edge without one, also if the graph lacks the feature. `types` are the edges' own.
std::vector<double> EdgeLabels(const Graph& graph, const std::string& name,
                               const std::vector<std::string>& classes,
                               std::span<const EdgeId> edges, std::span<const TypeId> types);

}  // namespace gannet::internal
