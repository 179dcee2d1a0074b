#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gannet/array.h"
#include "gannet/random.h"
#include "gannet/type_list.h"
#include "gannet/types.h"

namespace gannet {

// Which edges a query sees. The default is all of them, at any time.
struct EdgeFilter {
  TypeList types;  // Empty: every type.
  // Empty, or a time for each input node. Borrowed for the length of the call, like `excluded`.
  std::span<const Time> times;
  std::span<const NodePair> excluded;  // Left out before sampling, in this direction only.
};

// What to return for each edge beside its target.
struct EdgeColumns {
  bool weights = false;
  bool types = false;
  bool times = false;  // Creation and removal times.
  bool positions = false;
};

// A row of edges for each input node: row i is entries offsets[i] to offsets[i + 1]. Columns that
// were not asked for are empty.
struct NeighborRows {
  Array<int64_t> offsets;
  Array<NodeId> targets;
  Array<float> weights;
  Array<TypeId> types;
  Array<Time> created;
  Array<Time> removed;
  Array<int64_t> positions;  // With the row's node, the EdgeId.

  int64_t rows() const { return offsets.empty() ? 0 : std::ssize(offsets) - 1; }
  std::span<const NodeId> Row(int64_t row) const {
    return {targets.data() + offsets[row], targets.data() + offsets[row + 1]};
  }
};

// How to choose `fanout` of a node's edges. Without replacement, a shorter row is returned whole.
// The weighted strategies never choose an edge of weight 0.
enum class Strategy : uint8_t {
  kUniform,
  kUniformWithReplacement,
  kWeighted,
  kWeightedWithReplacement,
  kTopWeight,   // Heaviest first; ties go to the earlier position.
  kMostRecent,  // Latest created first; ties go to the earlier position.
  // The nodes of highest personalised PageRank, best first, which may include the node itself and
  // nodes several hops away. `weights` holds the scores; there are no other columns.
  kPageRank,
};

struct PageRankOptions {
  double alpha = 0.15;    // The chance of returning to the start at each step.
  double epsilon = 1e-4;  // The mass left unspread at a node is below epsilon times its degree.
};

// As a fanout: no limit. Not for the strategies with replacement.
inline constexpr int64_t kAllNeighbors = -1;
inline constexpr int64_t kMaxFanout = int64_t{1} << 20;

struct SampleOptions {
  int64_t fanout = 10;
  Strategy strategy = Strategy::kUniform;
  RandomKey key;
  EdgeFilter filter;
  EdgeColumns columns;
  PageRankOptions page_rank;
};

// DeepGNN's fixed shape: `width` entries a row, row after row.
struct PaddedNeighbors {
  int64_t width = 0;
  Array<int64_t> counts;  // How many of each row's entries are real.
  Array<NodeId> targets;
  Array<float> weights;  // Empty unless the rows had weights; likewise `types`.
  Array<TypeId> types;
};

struct PadOptions {
  int64_t width = 0;  // A longer row is an error.
  NodeId target = -1;
  float weight = 0;
  TypeId type = -1;
};

PaddedNeighbors Pad(const NeighborRows& rows, const PadOptions& options);

// Draws of nodes or edges from the whole graph. One key gives one result on one stored graph; on
// another sharding only the distribution is the same.
struct DrawOptions {
  int64_t count = 0;
  // kUniform (no repeats; at most as many as there are), kUniformWithReplacement or
  // kWeightedWithReplacement.
  Strategy strategy = Strategy::kUniformWithReplacement;
  TypeList types;  // Empty: every type.
  RandomKey key;
};

struct DrawnEdges {
  Array<EdgeId> ids;
  Array<NodeId> targets;
  Array<TypeId> types;
};

// node2vec. After going from a to b, an edge from b to c is taken in proportion to its weight,
// divided by p if c is a, and by q if a has no edge to c.
struct WalkOptions {
  int64_t length = 10;  // Steps.
  double p = 1;
  double q = 1;
  RandomKey key;
  EdgeFilter filter;  // A walk sees the graph at the time of its start.
};

// Walk i is entries offsets[i] to offsets[i + 1]: its start, then a node a step. It ends early at a
// node without edges.
struct Walks {
  Array<int64_t> offsets;
  Array<NodeId> nodes;
};

}  // namespace gannet
