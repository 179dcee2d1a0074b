#pragma once

#include <map>
#include <optional>

#include "gannet/edge_set.h"
#include "training/edges/edge_view.h"
#include "training/edges/link_lists.h"
#include "training/edges/node_table.h"

namespace gannet::internal {

// What an EdgeSet is a handle to.
struct EdgeSetState {
  static const EdgeSetState& Of(const EdgeSet& edges) { return *edges.state_; }

  // It fits the encoders if it is given none.
  EdgeSetState(const Graph& stored, EdgeSetOptions given, const FittedEncoders* fitted);

  // Whether a link could join nodes of these types.
  bool Joins(TypeId source, TypeId target) const { return lists.ends.contains({source, target}); }
  // The nodes of the types that links start at, ascending.
  Array<NodeId> Sources() const;

  // The inputs of these nodes, which are distinct. It sets `nodes` and `embedding_rows`.
  EdgeBatch SampleNodes(std::span<const NodeId> seeds, EdgeView view,
                        const EdgeBatchOptions& batches, const RandomKey& key) const;

  // The encoders, with a row of embeddings added for each node that would now get one.
  FittedEncoders EncodersWithNewNodes() const;

  Graph graph;
  EdgeSetOptions options;
  NodeTable nodes;
  LinkLists lists;
  EncodedGraph inputs;
  std::vector<double> embedded;  // As NodeTable gives them.
  int64_t embedded_here = 0;     // How many of those are in this graph.
  Array<NodeId> candidates;      // The nodes of the targets' types, ascending.
  std::map<TypeId, Array<NodeId>> candidates_by_type;
};

}  // namespace gannet::internal
