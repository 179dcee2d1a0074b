#pragma once

#include <optional>

#include "datasets/import/staging/staged_graph.h"
#include "datasets/import/table/role_binding.h"

namespace gannet::internal {

// Which types of node an edge table joins, as far as that is known.
struct EndTypes {
  std::optional<Relation> relation;
  std::optional<Relation> suspected;  // As in StagedEdges.
};

// The first of these to speak decides: the request, the file, and the names of the columns of ids.
// Throws if the graph needs the types and nothing gives them, or if its node tables have none.
// In an update, the old graph has settled whether there are several types.
EndTypes TypesOfEnds(const Schema& schema, const TableRequest& request, const BoundRoles& roles,
                     const StagedGraph& graph, bool update);

// The flags that import `file` as edges between two types of node.
std::string TypedFlags(const Relation& relation, const std::string& file, bool with_node_tables);

}  // namespace gannet::internal
