#pragma once

#include <memory>

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// An adjacency matrix as delimited text, with the nodes' ids in its first row and its first column.
// Each cell that is not zero or empty is an edge from its row to its column, with that weight.
//
// Returns null if the text is no matrix. Throws if it looks like one but lacks the ids, since its
// first two columns would otherwise be read as the ends of edges.
std::unique_ptr<TableSource> OpenIfAdjacencyMatrix(const TableRequest& request,
                                                   const ImportContext& context);

}  // namespace gannet::internal
