#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "gannet/edge_set.h"
#include "training/edges/edge_view.h"
#include "training/inputs/node_lists.h"

// What two nodes' vectors cannot tell: their common neighbours, and the earlier edges between them.
namespace gannet::internal {

using PairFeatures = std::array<float, kPairFeatures>;
// Which of the features is the logarithm of 1 plus the number of common neighbours.
inline constexpr int64_t kCommonNeighborsFeature = 1;
// So many features are about the common neighbours, and the rest about earlier edges.
inline constexpr size_t kOverlapFeatures = 4;

// The features of those pairs in a table that have any, by their places in it.
struct PairTable {
  void Add(int64_t place, const PairFeatures& features);

  Array<int64_t> places;
  Array<float> values;
};

// Some nodes' neighbours. Of a node with very many it has a sample, or with times the latest.
class Neighborhoods {
 public:
  // An edge's freshness is 1 over its place among the node's latest, from 1.
  struct History {
    float edges = 0;
    float freshest = 0;
    float freshness = 0;  // The sum.
  };

  struct Neighbor {
    NodeId node = 0;
    float degree = 0;
    bool timed = false;
    std::array<History, 2> histories;  // With times: of the edges to it, and of those from it.
  };

  // `nodes` ascend.
  Neighborhoods(const EncodedGraph& inputs, Array<NodeId> nodes, EdgeView view);

  // Ascending, and without the node itself.
  std::span<const Neighbor> Of(NodeId node) const;

 private:
  void AddRow(const EncodedGraph& inputs, const Blocks& blocks, int32_t row);

  Array<NodeId> nodes_;
  std::vector<size_t> offsets_{0};
  std::vector<Neighbor> neighbors_;
};

void AddPair(const Neighborhoods& around, const Link& pair, int64_t place, PairTable& table);

// Gives what AddPair does for one source and all candidates, at the cost of the pairs that have
// features. For one thread at a time; a copy for another shares most of its memory.
class CandidateIndex {
 public:
  // `candidates` ascend, and must outlive it.
  CandidateIndex(const Neighborhoods& around, std::span<const NodeId> candidates);

  // The first candidate has the place `first`.
  void AddPairs(std::span<const Neighborhoods::Neighbor> of_source, int64_t first,
                PairTable& table);

  struct Overlap {
    float common = 0;
    float by_logarithm = 0;  // Each counts the less, the more edges it has.
    float by_degree = 0;
    const Neighborhoods::Neighbor* direct = nullptr;
  };

 private:
  std::span<const NodeId> candidates_;
  // The candidates beside each node.
  std::shared_ptr<const absl::flat_hash_map<NodeId, std::vector<int32_t>>> beside_;
  std::vector<Overlap> overlaps_;  // Empty ones between calls.
};

Array<NodeId> EndsOf(std::span<const Link> links);

}  // namespace gannet::internal
