#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/context.h"
#include "datasets/import/formats/numpy/npy_array.h"

namespace gannet::internal {

// SciPy's compressed sparse rows, checked so that any row can be read.
struct SparseArray {
  int64_t rows() const { return offsets.rows() - 1; }
  // The entries of a row, as positions in `indices` and `values`.
  std::pair<int64_t, int64_t> Entries(int64_t row) const {
    return {offsets.Integer(row), offsets.Integer(row + 1)};
  }
  int64_t Index(int64_t entry) const;

  NpyArray offsets;
  NpyArray indices;
  NpyArray values;
  int64_t columns;
};

// Named arrays. One that is never taken is never parsed, so pickled extras do no harm.
class NpzArchive {
 public:
  NpzArchive(const std::vector<InputFile>& members, const ImportContext& context);

  // The first of these that is there.
  std::optional<NpyArray> Take(std::initializer_list<std::string> names);
  // A SciPy matrix in the form CSR, CSC or COO. Its arrays are PREFIXdata, PREFIXshape and so on.
  std::optional<SparseArray> TakeSparse(std::initializer_list<std::string> prefixes);

  std::vector<std::string> Remaining() const;

 private:
  NpyArray TakePart(const std::string& name, const NpyArray& beside);
  SparseArray TakeCompressed(const std::string& prefix, const NpyArray& offsets, bool by_columns);
  SparseArray TakeCoordinates(const std::string& prefix, const NpyArray& rows);

  std::map<std::string, InputFile> members_;
  const ImportContext& context_;
};

}  // namespace gannet::internal
