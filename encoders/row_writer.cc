#include "encoders/row_writer.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace gannet::internal {

RowWriter::RowWriter(int64_t rows, int64_t width, bool sparse)
    : rows_(rows), width_(width), sparse_(sparse), dense_(sparse ? 0 : rows * width, 0) {}

void RowWriter::SetSeveral(int64_t row, int64_t first_column, std::span<const float> values) {
  if (sparse_) {
    for (const float value : values) Set(row, first_column++, value);
  } else {
    std::ranges::copy(values, dense_.begin() + row * width_ + first_column);
  }
}

SparseRows RowWriter::TakeSparse() const {
  SparseRows result{.offsets = Array<int64_t>(rows_ + 1, 0),
                    .indices = Array<int64_t>(entries_.size()),
                    .bytes = Array<std::byte>(entries_.size() * sizeof(float))};
  for (const Entry& entry : entries_) ++result.offsets[entry.row + 1];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  Array<int64_t> next = result.offsets;
  for (const Entry& entry : entries_) {
    const int64_t place = next[entry.row]++;
    result.indices[place] = entry.column;
    std::memcpy(&result.bytes[place * sizeof(float)], &entry.value, sizeof(float));
  }
  return result;
}

}  // namespace gannet::internal
