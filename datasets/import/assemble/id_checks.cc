#include "datasets/import/assemble/id_checks.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/staging/table_types.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/end_names.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// Sources and targets in turn.
std::span<const int64_t> EndsOf(const StagedEdges& table, const StagedGraph& graph) {
  if (table.values_only) return {};
  return graph.edges().keys().subspan(2 * table.first_row, 2 * table.rows);
}

// A key that is both a source and a target.
std::optional<int64_t> SharedEnd(std::span<const int64_t> ends, Scratch& scratch) {
  const KeyIndex index(scratch, {ends});
  const Table<uint8_t> sides(scratch, index.keys().size());
  for (size_t i = 0; i < ends.size(); ++i) {
    uint8_t& side = sides[index.Find(ends[i])];
    side |= static_cast<uint8_t>(i % 2 + 1);
    if (side == 3) return ends[i];
  }
  return std::nullopt;
}

bool AreAllListed(std::span<const int64_t> ends, const StagedNodes& nodes, Scratch& scratch) {
  const KeyIndex index(scratch, {nodes.log.keys()});
  return std::ranges::none_of(ends, [&](int64_t key) { return index.Find(key) == kNoRank; });
}

// Where the two columns have no id in common, it does not matter whether they are of one kind.
void CheckKindsOfEnds(const StagedEdges& table, const Relation& columns, const StagedGraph& graph,
                      Scratch& scratch) {
  const std::span<const int64_t> ends = EndsOf(table, graph);
  const bool two = KindsOfEnds(columns.source, columns.target) == EndKinds::kTwo;
  const StagedNodes* nodes = graph.DefiningTable();
  if (!two && nodes != nullptr && AreAllListed(ends, *nodes, scratch)) return;
  const std::optional<int64_t> shared = SharedEnd(ends, scratch);
  if (!shared) return;

  const bool with_nodes = !graph.node_tables().front().name.empty();
  const std::string start =
      Text(table.name, ": the id ", DescribeKey(graph.names(), *shared), " is in both ",
           Quoted(columns.source), " and ", Quoted(columns.target));
  const std::string typed =
      TypedFlags({StemOf(columns.source), "", StemOf(columns.target)}, table.name, with_nodes);
  if (two) Fail(ErrorCode::kInvalidArgument, start, ", which are two types of node; pass ", typed);
  Fail(ErrorCode::kInvalidArgument, start,
       ", and could be one node or two; for two types of node, pass ", typed,
       "; for one type, pass --edges node:to:node=", table.name);
}

// Rows without ids count from 0. Edges that name no node 0, and one past the last, count from 1.
void CheckFirstId(const StagedNodes& nodes, const StagedGraph& graph) {
  const auto count = static_cast<int64_t>(nodes.log.size());
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  const std::string prefix = graph.PrefixOf(nodes.type);
  for (const int64_t key : graph.edges().keys()) {
    if (graph.named() && !graph.names()[key].starts_with(prefix)) continue;
    const int64_t id = graph.IntegerId(key).value_or(0);
    if (id <= 0 || id > count) return;
    lowest = std::min(lowest, id);
    highest = std::max(highest, id);
  }
  Require(highest != count, "the edges' ids run from ", lowest, " to ", highest, ", and the ",
          count, " rows of ", nodes.name,
          " have no ids and count from 0; if the ids start at 1, pass --first-id 1");
}

void CheckRowOfTotals(const StagedNodes& nodes, const StagedGraph& graph) {
  const std::span<const int64_t> keys = nodes.log.keys();
  const int64_t last = keys.back();
  const std::string_view name = graph.names()[last].substr(graph.PrefixOf(nodes.type).size());
  const bool totals = IsListed(
      Simplified(name), " total totals grandtotal subtotal sum average mean summe gesamt totale ");
  if (!totals || std::ranges::count(graph.edges().keys(), last) > 0) return;
  Fail(
      ErrorCode::kInvalidArgument, nodes.log.Where(keys.size() - 1), Quoted(name),
      " ends the table and has no edges, like a row of totals; delete the row or, if it is a node, "
      "pass --text-ids");
}

}  // namespace

void CheckEndsAreNodes(const StagedGraph& graph, const NodeOrder& nodes) {
  constexpr uint64_t kFewestRows = 10;  // So few may all lack a node by chance.
  for (const StagedEdges& table : graph.edge_tables()) {
    const std::span<const int64_t> ends = EndsOf(table, graph);
    if (ends.size() < 2 * kFewestRows) continue;
    for (const size_t side : {0, 1}) {
      size_t i = side;
      while (i < ends.size() && nodes.index().Find(ends[i]) == kNoRank) i += 2;
      Require(
          i < ends.size(), "none of the ", side == 0 ? "sources" : "targets", " in ", table.name,
          ", such as ", DescribeKey(graph.names(), ends[side]), ", is among the nodes; check ",
          kRoleFlags[side == 0 ? Role::kSource : Role::kTarget],
          " and --id-column or, if they are ",
          "another type of node, pass --nodes TYPE=FILE and --edges SOURCE:RELATION:TARGET=FILE");
    }
  }
}

void CheckIds(const StagedGraph& graph, const ImportContext& context) {
  for (const StagedEdges& table : graph.edge_tables()) {
    if (table.suspected) CheckKindsOfEnds(table, *table.suspected, graph, context.scratch);
  }
  for (const StagedNodes& table : graph.node_tables()) {
    if (table.log.size() == 0) continue;
    if (table.listing != NodeListing::kAllWithoutIds) {
      if (graph.named() && !context.options.text_ids) CheckRowOfTotals(table, graph);
    } else if (&table == graph.DefiningTable(table.type) && context.options.first_id == 0) {
      CheckFirstId(table, graph);
    }
  }
}

}  // namespace gannet::internal
