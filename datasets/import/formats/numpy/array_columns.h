#pragma once

#include <memory>
#include <optional>

#include "datasets/import/formats/numpy/npz_archive.h"
#include "datasets/import/table/number_column.h"

// NumPy arrays as the columns of a table.
namespace gannet::internal {

// Row i of the array is value i of the column.
std::unique_ptr<NumberColumn> MakeArrayColumn(const NpyArray& array);
std::unique_ptr<NumberColumn> MakeArrayColumn(const SparseArray& matrix);

// A column of nodes. Where the nodes have `names`, a number in `nodes` is a row of those.
std::unique_ptr<NumberColumn> MakeNodeColumn(std::unique_ptr<NumberColumn> nodes,
                                             const std::optional<NpyArray>& names);

}  // namespace gannet::internal
