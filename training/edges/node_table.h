#pragma once

#include <span>
#include <vector>

#include "gannet/graph.h"

namespace gannet::internal {

// What tasks of edges need to know of every node, so that no step has to ask the graph.
class NodeTable {
 public:
  explicit NodeTable(const Graph& graph);

  const Array<NodeId>& ids() const { return ids_; }
  TypeId TypeOf(NodeId node) const { return types_[PlaceOf(node)]; }
  // As NodeKeys gives it.
  uint64_t KeyOf(NodeId node) const { return keys_[PlaceOf(node)]; }

  // The nodes that get a row of embeddings, as tokens: those with most edges in `visible`.
  std::vector<double> ChooseEmbedded(const Graph& visible) const;
  // Gives row i to the node of token i, and the next row to all other nodes. Returns how many
  // nodes have a row of their own.
  int64_t AssignRows(const std::vector<double>& tokens);
  Array<int64_t> RowsOf(std::span<const NodeId> nodes) const;

 private:
  size_t PlaceOf(NodeId node) const;

  Array<NodeId> ids_;
  Array<TypeId> types_;
  Array<uint64_t> keys_;
  Array<int32_t> rows_;
};

}  // namespace gannet::internal
