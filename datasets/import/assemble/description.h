#pragma once

#include "datasets/import/assemble/joined_nodes.h"
#include "datasets/import/summary.h"
#include "graph_engine/build/graph_writer.h"

// The lines of the summary that are about the assembled graph.
namespace gannet::internal {

void DescribeNodes(const StagedGraph& graph, const JoinedNodes& nodes, const SortedEdges& edges,
                   Scratch& scratch, Summary& summary);

void DescribeEdges(const EdgeCounts& counts, uint64_t rows, const EdgeRules& rules,
                   Summary& summary);

// The features, the labels and the types.
void DescribeContent(const GraphParts& parts, Summary& summary);

void DescribeEdgeSplits(const std::map<std::string, int64_t>& sizes, Summary& summary);

}  // namespace gannet::internal
