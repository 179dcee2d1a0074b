#pragma once

#include <memory>
#include <optional>

#include "datasets/import/formats/numpy/npz_archive.h"
#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// A sparse matrix as a table of edges, with a row for each entry that is not zero. The entry
// is the edge's weight. With `names`, row i of the matrix is the node in row i of those.
// The rows and the columns of a matrix that is not square are nodes of two types.
std::unique_ptr<TableSource> AdjacencyTable(const SparseArray& matrix,
                                            const std::optional<NpyArray>& names,
                                            Unpacker& unpacker);

}  // namespace gannet::internal
