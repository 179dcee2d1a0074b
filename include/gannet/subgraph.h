#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gannet/array.h"
#include "gannet/graph.h"

namespace gannet {

struct SubGraphOptions {
  int hops = 1;
  TypeList edge_types;  // Empty: every type.
  bool reverse_edges = true;
  bool self_loops = true;
};

// Two positions in SubGraphResult::nodes. `source` gathers from `target`.
struct LocalEdge {
  int32_t source;
  int32_t target;

  auto operator<=>(const LocalEdge&) const = default;
};

struct SubGraphResult {
  Array<NodeId> nodes;            // Ascending.
  Array<LocalEdge> edges;         // Ascending, without repeats.
  Array<int32_t> seed_positions;  // In `nodes`, for each seed.
};

// DeepGNN's `sub_graph`: the edges of every node within hops - 1 of a seed, and their ends.
SubGraphResult SubGraph(const Graph& graph, std::span<const NodeId> seeds,
                        const SubGraphOptions& options = {});

}  // namespace gannet
