#pragma once

#include <cstdint>
#include <functional>

#include "datasets/import/staging/staged_graph.h"
#include "graph_engine/build/edge_sort.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// An item's packed values.
using PackedValues = std::function<const std::byte*(uint64_t item)>;

// A staged feature of `items` nodes or edges, in the storage that suits its values.
FeatureSource SourceOf(const StagedTable& table, const Staged& feature, uint64_t items,
                       const PackedValues& packed, Summary& summary);

FeatureSource Normalized(FeatureSource source, Normalize how, uint64_t nodes);

// Inputs for a graph that has none: where each node lies among the others, and its degree.
FeatureSource StructuralFeatures(Scratch& scratch, const NodeOrder& nodes, const SortedEdges& edges,
                                 Summary& summary);

}  // namespace gannet::internal
