#pragma once

#include <cstdint>
#include <optional>

#include "gannet/ops.h"

namespace gannet::internal {

// PyG's edges: int64 [2, edges], whose messages go from row 0 to row 1.
struct EdgeIndex {
  at::Tensor pairs;
  int64_t targets = 0;
  int64_t sources = 0;
  // Replaces the loops by one for each node that is both a source and a target.
  bool self_loops = false;
};

// The same edges, grouped by their targets.
struct EdgesByTarget {
  // Between an operand for the edges in the two orders. With new loops there can be none.
  at::Tensor Sorted(const std::optional<at::Tensor>& given) const;
  at::Tensor AsGiven(const at::Tensor& sorted) const;

  Adjacency adjacency;
  at::Tensor order;  // Of each sorted edge among those given. Undefined with new loops.
};

// PyG's layers take the edges anew in every call, so the last few results are kept.
EdgesByTarget SortEdges(const EdgeIndex& edges);

}  // namespace gannet::internal
