#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gannet/array.h"
#include "gannet/graph.h"

namespace gannet {

struct BlockOptions {
  // One for each layer, from the seeds outward. kAllNeighbors takes every edge.
  std::vector<int64_t> fanouts;
  Strategy strategy = Strategy::kUniform;
  RandomKey key;      // Hop h is sampled with `key.layer + h`.
  EdgeFilter filter;  // With `times`, one for each seed, its whole neighbourhood is as of then.
  bool edge_weights = false;
  bool edge_types = false;
  std::vector<FeatureKey> edge_features;
  bool degrees = false;
  PageRankOptions page_rank;
  bool edge_times = false;  // When each edge was created and removed.
  bool edge_positions = false;
};

// The edges of one layer. Its rows are the first `num_rows` vertices, and they gather from the
// first `num_columns`. Row i is entries offsets[i] to offsets[i + 1].
struct Block {
  int64_t num_rows = 0;
  int64_t num_columns = 0;
  Array<int64_t> offsets;
  Array<int32_t> columns;
  Array<float> weights;  // Empty unless asked for, like those below.
  Array<TypeId> types;
  std::vector<Array<float>> features;  // For each edge feature, a dense row an edge.
  Array<Time> created;
  Array<Time> removed;
  // Which of the weights, types and times were asked for. A block without edges has no other way
  // to tell.
  EdgeColumns edge_columns;
  Array<int64_t> positions;  // If asked for. With the row's node, each edge's EdgeId.

  int64_t num_edges() const { return offsets.back(); }
};

// With the edges 7: 3 9, 3: 7 5 and 9: 4, the seeds {7, 7} and two unlimited fanouts give
//
//   nodes           7 3 9 5 4
//   seed_positions  0 0
//   blocks[0]       3 rows, 5 columns, offsets 0 2 4 5, columns 1 2 3 0 4
//   blocks[1]       1 row, 3 columns, offsets 0 2, columns 1 2
struct Blocks {
  // The vertices: the distinct seeds, then the rest as they were reached. With times a vertex is a
  // node and a time, so a node may appear more than once.
  Array<NodeId> nodes;
  Array<Time> times;
  Array<int64_t> degrees;  // In the whole graph, under the filter. Empty unless asked for.
  Array<int32_t> seed_positions;
  std::vector<Block> blocks;  // In the order that layers use them: the last one's rows are seeds.
};

// Samples a block for each layer. Every block samples all its rows afresh, so what a seed gathers
// does not depend on the rest of the batch.
Blocks SampleBlocks(const Graph& graph, std::span<const NodeId> seeds, const BlockOptions& options);

}  // namespace gannet
