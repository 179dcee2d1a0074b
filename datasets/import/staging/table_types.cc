#include "datasets/import/staging/table_types.h"

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/end_names.h"

namespace gannet::internal {
namespace {

// The one of the graph's types that a column is named for, or empty.
std::string TypeNamedBy(const std::string& column, const StagedGraph& graph) {
  for (const std::string& type : graph.node_types()) {
    if (!StemOf(type).empty() && StemOf(type) == StemOf(column)) return type;
  }
  return "";
}

bool HasUntypedNodeTable(const StagedGraph& graph) {
  return !graph.node_tables().empty() && graph.node_tables().front().type.empty();
}

}  // namespace

EndTypes TypesOfEnds(const Schema& schema, const TableRequest& request, const BoundRoles& roles,
                     const StagedGraph& graph, bool update) {
  if (request.relation) return {request.relation};
  if (schema.relation) {
    Require(!HasUntypedNodeTable(graph), schema.name, " joins two types of node; pass ",
            TypedFlags(*schema.relation, schema.name, /*with_node_tables=*/true));
    return {schema.relation};
  }
  const Field& source = schema.fields[roles.ColumnOf(Role::kSource)];
  const Field& target = schema.fields[roles.ColumnOf(Role::kTarget)];
  const Relation named{TypeNamedBy(source.name, graph), "", TypeNamedBy(target.name, graph)};
  if (!named.source.empty() && !named.target.empty() && named.source != named.target)
    return {named};

  // Names such as u7 and i7 are apart anyway. Only numbers collide unseen.
  const bool numbers = source.type.all_integers && target.type.all_integers && !update;
  const EndKinds kinds = numbers ? KindsOfEnds(source.name, target.name) : EndKinds::kOne;
  const Relation by_header{StemOf(source.name), "", StemOf(target.name)};
  const bool alone = graph.edge_tables().empty() && graph.node_tables().empty();
  if (kinds == EndKinds::kTwo && alone) return {by_header};
  Require(!graph.several_types(), "there are several types of node, so say which ones ",
          schema.name, " joins, with --edges SOURCE:RELATION:TARGET=FILE");
  if (kinds == EndKinds::kOne) return {};
  return {.suspected = Relation{source.name, "", target.name}};
}

std::string TypedFlags(const Relation& relation, const std::string& file, bool with_node_tables) {
  return Text(
      "--edges ", Printable(relation.source), ":to:", Printable(relation.target), "=", file,
      with_node_tables ? ", and give each table of nodes its type, as in --nodes TYPE=FILE" : "");
}

}  // namespace gannet::internal
