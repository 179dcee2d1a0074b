#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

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
  NpzArchive(const std::vector<InputFile>& members, Unpacker& unpacker);

  // The first of these that is there.
  std::optional<NpyArray> Take(std::initializer_list<std::string> names);
  // The arrays PREFIXdata, PREFIXindices, PREFIXindptr and PREFIXshape, or with a dot in the
  // prefix.
  std::optional<SparseArray> TakeSparse(std::initializer_list<std::string> prefixes);

  std::vector<std::string> Remaining() const;

 private:
  std::map<std::string, InputFile> members_;
  Unpacker& unpacker_;
};

}  // namespace gannet::internal
