#pragma once

#include "datasets/import/context.h"
#include "datasets/import/staging/staged_graph.h"

namespace gannet::internal {

// Tests the guesses about ids against all the rows, and throws where they would give a wrong graph:
// two kinds of node that share numbers, ids that start at 1, and a spreadsheet's row of totals.
void CheckIds(const StagedGraph& graph, const ImportContext& context);

}  // namespace gannet::internal
