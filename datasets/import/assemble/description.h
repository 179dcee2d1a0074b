#pragma once

#include <deque>

#include "datasets/import/staging/staged_graph.h"
#include "datasets/import/summary.h"
#include "graph_engine/build/graph_writer.h"

// The lines of the summary that are about the assembled graph.
namespace gannet::internal {

// `rows` has one entry for each of the graph's node tables.
void DescribeNodes(const StagedGraph& graph, const NodeOrder& nodes,
                   const std::deque<NodeRows>& rows, const SortedEdges& edges, Scratch& scratch,
                   Summary& summary);

void DescribeEdges(const EdgeCounts& counts, uint64_t rows, const EdgeRules& rules,
                   Summary& summary);

// `scope` is "node" or "edge". A label is described by its classes.
void DescribeFeatures(const char* scope, const std::vector<FeatureSource>& sources, uint64_t nodes,
                      Summary& summary);

// `topic` is "node types" or "edge types".
void DescribeTypes(const char* topic, const std::vector<std::string>& names, Summary& summary);

}  // namespace gannet::internal
