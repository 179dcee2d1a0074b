#include "datasets/import/assemble/staged_items.h"

#include <algorithm>

#include "base/fail.h"
#include "datasets/import/assemble/joined_nodes.h"

namespace gannet::internal {

std::set<TypeId> TypesIn(const StagedEdges& table, const RowLog& log) {
  std::set<TypeId> types;
  TypeId last = -1;
  for (uint64_t row = table.first_row; row < table.first_row + table.rows; ++row) {
    if (log.Type(row) != last) types.insert(last = log.Type(row));
  }
  return types;
}

std::vector<StagedItems> NodeItems(const StagedGraph& graph, const JoinedNodes& nodes) {
  std::vector<StagedItems> all;
  for (const StagedNodes& table : graph.node_tables()) {
    const NodeRows& rows = nodes.RowsOf(table);
    const auto [first, end] = nodes.RanksOf(table.type);
    all.push_back({.table = table,
                   .prefix = graph.PrefixOf(table.type),
                   .count = end - first,
                   .item = [first = first](uint64_t i) { return first + i; },
                   .where =
                       [&, first = first](uint64_t i) {
                         const auto rank = static_cast<Rank>(first + i);
                         return Text(rows.Where(rank), "node ", nodes.order().Describe(rank), ": ");
                       },
                   .read =
                       [&rows](uint64_t rank, int feature, ValueVisitor visit) {
                         rows.Read(static_cast<Rank>(rank), feature, visit);
                       }});
    all.back().repeats = ListsLabelPairs(table);
    if (graph.several_types()) all.back().types = {nodes.TypeNumber(table.type)};
  }
  return all;
}

std::vector<StagedItems> EdgeItems(const StagedGraph& graph) {
  const RowLog& log = graph.edges();
  const bool several =
      std::ranges::count(graph.edge_tables(), false, &StagedEdges::values_only) > 1;
  std::vector<StagedItems> all;
  for (const StagedEdges& table : graph.edge_tables()) {
    const uint64_t first = table.values_only ? 0 : table.first_row;
    all.push_back({.table = table,
                   .count = table.rows,
                   .item = [&log, first](uint64_t i) { return log.handles[first + i]; },
                   .where = [&log, first](uint64_t i) { return log.Where(first + i); },
                   .read =
                       [&log](uint64_t handle, int feature, ValueVisitor visit) {
                         UnpackFeature(log.Values(handle), feature, visit);
                       }});
    if (!several || !table.relation || table.features.empty()) continue;
    const std::set<TypeId> types = TypesIn(table, log);
    all.back().prefix = table.relation->name + ":";
    all.back().types.assign(types.begin(), types.end());
  }
  return all;
}

}  // namespace gannet::internal
