#pragma once

#include <functional>

#include "datasets/import/context.h"
#include "datasets/import/io/chunk_stream.h"
#include "datasets/import/staging/staged_graph.h"

namespace gannet::internal {

// Adds the rows of a chunk to a buffer. It may throw LineFault or RowFault.
using ChunkParser = std::function<void(Chunk& chunk, RowBuffer& buffer)>;

// Parses the chunks on several threads, and appends their rows to the graph in the input's order.
// Text is valid UTF-8 when `parse` gets it.
void ReadInParallel(ChunkStream& chunks, const ImportContext& context, StagedGraph& graph,
                    Destination to, const ChunkParser& parse);

}  // namespace gannet::internal
