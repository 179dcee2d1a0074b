#pragma once

#include "datasets/import/assemble/joined_nodes.h"
#include "datasets/import/summary.h"
#include "graph_engine/build/graph_writer.h"

// The lines of the summary that are about the assembled graph.
namespace gannet::internal {

// Says why the ids are names, if that took a second reading.
void DescribeNames(const Corrections& corrections, Summary& summary);

void DescribeNodes(const StagedGraph& graph, const JoinedNodes& nodes, const SortedEdges& edges,
                   Scratch& scratch, Summary& summary);

void DescribeDroppedRows(const StagedGraph& graph, const JoinedNodes& nodes, Summary& summary);

// `origin` is what they were made from, such as "7 rows".
void DescribeEdges(const EdgeCounts& counts, const std::string& origin, const EdgeRules& rules,
                   Summary& summary);

// The features, the labels and the types.
void DescribeContent(const GraphParts& parts, Summary& summary);

void DescribeEdgeSplits(const std::map<std::string, int64_t>& sizes, Summary& summary);

}  // namespace gannet::internal
