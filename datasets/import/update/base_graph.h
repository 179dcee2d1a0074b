#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "gannet/graph.h"
#include "graph_engine/build/edge.h"
#include "graph_engine/build/stored_values.h"

namespace gannet::internal {

// The stored graph that an update starts from, read in place. A node is its rank by id, and an edge
// its number over all shards. Thread-safe.
class BaseGraph {
 public:
  BaseGraph(const std::filesystem::path& folder, Scratch& scratch);

  const Manifest& manifest() const { return *manifest_; }
  const GraphInfo& info() const { return manifest_->info; }
  const Graph& graph() const { return graph_; }
  // Whether its nodes are named TYPE:ID.
  bool several_types() const;

  Rank size() const { return static_cast<Rank>(ids_.size()); }
  // kNoRank if there is no such node.
  Rank RankOf(NodeId id) const { return index_.Find(id); }
  Rank Find(const std::string& name) const;
  std::string Name(Rank node) const;
  NewNode Node(Rank node) const;
  bool HasLabel(Rank node) const;
  void ReadNode(Rank node, int feature, ValueVisitor visit) const;

  uint64_t Degree(Rank node) const;
  // Appends the node's edges. Their `target` is a rank here, and their `values` the edge's number.
  void AppendEdges(Rank node, std::vector<Edge>& row) const;
  void ForEachEdgeBetween(Rank source, Rank target,
                          absl::FunctionRef<void(const Edge&)> visit) const;
  void ReadEdge(uint64_t edge, int feature, ValueVisitor visit) const;
  // Whether the first edge of this type has a time, and whether any has a weight.
  bool HasTimes(TypeId type) const;
  bool HasWeights(TypeId type) const;

  // Throws if a file was overwritten since it was opened.
  void CheckUnchanged() const;

 private:
  struct Place {
    uint32_t shard;
    Rank row;
  };

  Edge EdgeAt(uint32_t shard, uint64_t edge) const;

  std::shared_ptr<const Manifest> manifest_;
  Graph graph_;
  std::deque<LocalShard> shards_;
  Table<NodeId> ids_;  // Shard after shard.
  KeyIndex index_;
  Table<Place> places_;                   // By rank.
  std::vector<uint64_t> first_edges_{0};  // Of each shard, and then their end.
};

}  // namespace gannet::internal
