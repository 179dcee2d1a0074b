#pragma once

#include "datasets/import/context.h"
#include "datasets/import/staging/staged_graph.h"
#include "graph_engine/build/node_order.h"

namespace gannet::internal {

// Tests the guesses about ids against all the rows, and throws where they would give a wrong graph:
// two kinds of node that share numbers, ids that start at 1, and a spreadsheet's row of totals.
void CheckIds(const StagedGraph& graph, const ImportContext& context);

// Throws if a whole column of an edge table names no node. It is then the wrong column, or of
// another type of node, and to drop or create those nodes would hide that.
void CheckEndsAreNodes(const StagedGraph& graph, const NodeOrder& nodes);

}  // namespace gannet::internal
