#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>

#include "datasets/import/formats/numpy/npz_archive.h"
#include "graph_engine/build/scratch.h"

// Brings the entries of a sparse matrix into rows, with a counting sort in scratch space.
namespace gannet::internal {

struct MatrixEntry {
  int64_t row;
  int64_t column;
  double value;
};

using EntryVisitor = absl::FunctionRef<void(const MatrixEntry&)>;

// What it means that a row has a column twice.
enum class RepeatedEntries : uint8_t {
  kSum,   // As in SciPy.
  kOnce,  // A list of indices is a set.
  kKeep,  // The writer of the graph refuses them, and names the node.
};

struct MatrixToSort {
  std::string name;
  int64_t rows = 0;
  int64_t columns = 0;
  RepeatedEntries repeats = RepeatedEntries::kSum;
};

// `for_each_entry` is called twice, and gives the same entries in any order. Throws for one that is
// outside the matrix.
SparseArray SortIntoRows(const MatrixToSort& matrix,
                         absl::FunctionRef<void(EntryVisitor)> for_each_entry, Scratch& scratch);
// The same for MatrixEntry values in a spool, which it seals.
SparseArray SortIntoRows(const MatrixToSort& matrix, Spool& entries, Scratch& scratch);

// A file of a few bytes can declare billions of nodes, so they count as unpacked input. Throws past
// that limit.
void ChargeDeclaredNodes(const std::string& file, int64_t nodes, Unpacker& unpacker);

}  // namespace gannet::internal
