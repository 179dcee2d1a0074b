#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph_engine/shard/edge_table.h"
#include "graph_engine/shard/shard.h"
#include "graph_engine/store/partitioner.h"

namespace gannet::internal {

// The edges of one row that pass a request's filter, as runs of neighbouring edges. Types are found
// by bisection; only times and exclusions make it read the whole row.
class Candidates {
 public:
  Candidates(const EdgeTable& table, const Partitioner& partitioner, const EdgeRequest& request);

  // Moves to `row`, the edges of request.nodes[index].
  void Load(size_t index, EdgeRange row) {
    if (filtered_) {
      Filter(index, row);
    } else {
      runs_[0] = row;
      size_ = row.size();
    }
  }

  uint64_t size() const { return size_; }
  std::span<const EdgeRange> runs() const { return runs_; }
  // Otherwise each run is the whole of one or more types.
  bool scanned() const { return scanned_; }

  // Turns ranks among the candidates into edges.
  void ToEdges(std::span<uint64_t> ranks) const;

  template <class Visitor>
  void ForEach(const Visitor& visit) const {
    for (const EdgeRange& run : runs_) {
      for (uint64_t edge = run.begin; edge < run.end; ++edge) visit(edge);
    }
  }

 private:
  void Filter(size_t index, EdgeRange row);
  std::span<const NodePair> ExcludedAt(NodeId node) const;
  void Scan(size_t index, EdgeRange range, std::span<const NodePair> excluded);
  void Add(EdgeRange run);

  const EdgeTable& table_;
  const Partitioner& partitioner_;
  const EdgeRequest& request_;
  bool timed_;
  bool filtered_;
  std::vector<bool> may_exclude_;  // By a hash of the node. It spares most nodes a search.
  bool scanned_ = false;
  uint64_t size_ = 0;
  std::vector<EdgeRange> runs_{{0, 0}};
  std::vector<uint64_t> first_ranks_;
};

// The end of the edges of `type`, and of smaller ones, in `range` of one row.
uint64_t EndOfType(const EdgeTable& table, EdgeRange range, TypeId type);

}  // namespace gannet::internal
