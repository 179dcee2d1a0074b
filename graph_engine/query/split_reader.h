#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>

#include "gannet/graph.h"
#include "graph_engine/store/manifest.h"

namespace gannet::internal {

// Reads the nodes of a split in ascending order, some at a time:
//
//   for (SplitReader reader(graph, "train"); reader.Next();) Use(reader.nodes());
class SplitReader {
 public:
  SplitReader(const Graph& graph, std::string_view split, int64_t most_at_a_time = 1 << 16)
      : graph_(graph),
        split_(split),
        size_(FindListing(graph.info(), split).size),
        most_(most_at_a_time) {}

  // False once all have been read.
  bool Next() {
    Array<int64_t> positions(std::min(most_, size_ - done_));
    std::iota(positions.begin(), positions.end(), done_);
    done_ += std::ssize(positions);
    nodes_ = graph_.NodesAt(split_, positions);
    return !nodes_.empty();
  }

  const Array<NodeId>& nodes() const { return nodes_; }

 private:
  Graph graph_;
  std::string split_;
  int64_t size_;
  int64_t most_;
  int64_t done_ = 0;
  Array<NodeId> nodes_;
};

}  // namespace gannet::internal
