#pragma once

#include <span>

#include "gannet/graph.h"
#include "gannet/link.h"

namespace gannet::internal {

// Whether the graph has the node feature "time", which says when each node was created.
bool HasNodeTimes(const GraphInfo& info);
// kAlways for a node without a time.
Array<Time> NodeTimes(const Graph& graph, std::span<const NodeId> nodes);

struct EdgeRewriting {
  bool reverses = false;    // Each edge gets a reverse.
  bool node_times = false;  // An edge without a time is created with the later of its two nodes.
  std::span<const Link> hidden;
};

// The edges along which a model gathers. They are the graph's own, or else a local copy. A store
// lists only the edges that leave a node, so reverses cannot be asked of it.
class ModelEdges {
 public:
  // `cache` is as in EncodedGraph.
  ModelEdges(const Graph& graph, EdgeRewriting rewriting, const std::filesystem::path& cache);

  // It has the same ids, and no features of the nodes.
  const Graph& graph() const { return edges_; }

  // Between the stored graph's edge types and those of graph().
  TypeId TypeOf(TypeId stored, bool reversed) const {
    return copied_ ? 2 * stored + (reversed ? 1 : 0) : stored;
  }
  TypeId StoredType(TypeId type) const { return copied_ ? type / 2 : type; }
  bool IsReversed(TypeId type) const { return copied_ && type % 2 == 1; }

  // From edges of graph(), with their targets and types, to the stored edges that they stand for.
  Array<EdgeId> StoredEdges(Array<EdgeId> edges, std::span<const NodeId> targets,
                            std::span<const TypeId> types) const;

 private:
  bool copied_;
  Graph edges_;
};

}  // namespace gannet::internal
