#pragma once

#include "datasets/import/staging/conversion_plan.h"
#include "datasets/import/staging/row_buffer.h"

namespace gannet::internal {

// Decodes a chunk of the table, and adds its rows to the buffer as nodes or edges. Throws LineFault
// or RowFault.
void ConvertChunk(const TableSource& source, Chunk& chunk, const ConversionPlan& plan,
                  RowBuffer& buffer);

}  // namespace gannet::internal
