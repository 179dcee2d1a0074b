#pragma once

#include <cstdint>
#include <span>

#include "graph_engine/query/engine.h"

namespace gannet::internal {

// A request for every edge that passes `filter`, so far without its nodes and times.
EdgeRequest RequestFor(const GraphInfo& info, const EdgeFilter& filter);

// Those that start at these nodes: a shard hears of no others.
Array<NodePair> ExclusionsAt(std::span<const NodePair> excluded, Array<NodeId> nodes);

// What differs from row to row in an EdgeRequest.
struct EdgeRows {
  std::span<const NodeId> nodes;
  std::span<const Time> times;
  std::span<const uint64_t> forks;
};

// Asks each row's shard, and merges the replies in the order of the rows.
NeighborRows QueryEdges(const Engine& engine, const EdgeRequest& shared, const EdgeRows& rows);

}  // namespace gannet::internal
