#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

#include "gannet/graph_builder.h"
#include "graph_engine/build/edge.h"
#include "graph_engine/build/edge_values.h"
#include "graph_engine/build/node_order.h"

// Brings edges into their stored order with an external merge sort, and applies the EdgeRules.
namespace gannet::internal {

struct EdgeCounts {
  uint64_t stored = 0;
  uint64_t repeats = 0;  // Equal to an earlier one in ends, type and times, whether kept or merged.
  uint64_t self_loops = 0;  // Of those stored.
  uint64_t dropped_self_loops = 0;
  uint64_t dropped_for_nodes = 0;
  uint64_t asymmetry = 0;  // A sum of hashes, which is 0 if every pair of ends has its reverse.
  bool typed = false;
  bool weighted = false;
  bool created = false;
  bool removed = false;

  EdgeCounts& operator+=(const EdgeCounts& other);
};

struct SortedEdges {
  EdgeArray edges;
  Table<EdgeSpan> rows;  // By place. There may be gaps between them.
  EdgeCounts counts;
};

// Edges that are stored already, and so are in order. They come before those of the log, and of the
// rules only those for merging apply to them. Both functions are thread-safe.
struct EarlierEdges {
  size_t stride = kPlainEdgeBytes;  // As much of an Edge as they use.
  bool reordered = false;  // Their rows need sorting after all, since numbers have become names.
  std::function<uint64_t(Rank source)> most;
  // Fills an empty row with a node's edges, without their `place`.
  std::function<void(Rank source, std::vector<Edge>& row)> read;
};

// As much of an Edge as holds these parts.
size_t StrideOf(bool values, bool times, bool weights_or_types);

struct EdgeSort {
  Scratch& scratch;
  const RowLog& log;
  const NodeOrder& nodes;
  const EdgeRules& rules;
  EdgeValues& values;
  const EarlierEdges* earlier = nullptr;

  SortedEdges Run() const;

  bool merging() const { return rules.undirected || rules.merge != Merge::kNone; }
  // For edges with equal keys. Those that will be merged are left in the order of the log.
  std::weak_ordering BreakTie(const Edge& a, const Edge& b) const;
  // Such as "edges.csv, line 7: the edge from 1 to 2".
  std::string Describe(uint64_t row) const;
};

// The first half of the sort: pieces of the log, each sorted.
struct EdgeRuns {
  EdgeArray edges;
  std::vector<EdgeSpan> runs;
  uint64_t room = 0;  // The end of the last run, had no edge been dropped.
  EdgeCounts counts;
};
EdgeRuns MakeRuns(const EdgeSort& sort);

}  // namespace gannet::internal
