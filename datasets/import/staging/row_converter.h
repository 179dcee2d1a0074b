#pragma once

#include <atomic>
#include <vector>

#include "datasets/import/staging/conversion_plan.h"
#include "datasets/import/staging/row_buffer.h"

namespace gannet::internal {

// Signs that a column holds something else than its first rows showed. Thread-safe.
struct Surprises {
  explicit Surprises(size_t columns) : probed(columns), not_text(columns) {}

  std::atomic<bool> refused = false;  // A value did not fit its column's type.
  // By column, for those that were guessed to be text: some of their cells, from all over the
  // table.
  std::vector<std::atomic<uint64_t>> probed;
  std::vector<std::atomic<uint64_t>> not_text;
};

// Decodes a chunk of the table, and adds its rows to the buffer as nodes or edges. Throws LineFault
// or RowFault.
void ConvertChunk(const TableSource& source, Chunk& chunk, const ConversionPlan& plan,
                  RowBuffer& buffer, Surprises& surprises);

}  // namespace gannet::internal
