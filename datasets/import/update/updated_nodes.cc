#include "datasets/import/update/updated_nodes.h"

#include <algorithm>

namespace gannet::internal {
namespace {

Table<int64_t> KeysOfOldNodes(const BaseGraph& base, StagedGraph& graph, Scratch& scratch) {
  Table<int64_t> keys(scratch, base.size());
  for (Rank node = 0; node < base.size(); ++node) {
    keys[node] = graph.named() ? graph.KeyOf(base.Name(node)) : base.Node(node).id;
  }
  return keys;
}

// The old nodes whose last edge is removed.
Table<bool> StrandedNodes(const BaseGraph& base, const Removals& removals, Scratch& scratch) {
  Table<bool> stranded(scratch, base.size());
  const Table<bool> linked(scratch, base.size());
  std::vector<Edge> row;
  for (Rank node = 0; node < base.size(); ++node) {
    row.clear();
    base.AppendEdges(node, row);
    for (const Edge& edge : row) {
      const bool gone =
          removals.nodes[node] || removals.nodes[edge.target] || removals.edges[edge.values];
      const Table<bool>& marks = gone ? stranded : linked;
      marks[node] = marks[edge.target] = true;
    }
  }
  for (Rank node = 0; node < base.size(); ++node) stranded[node] &= !linked[node];
  return stranded;
}

// Says which nodes there are, as a full import would.
class KeyLister {
 public:
  KeyLister(const BaseGraph& base, const ImportRecord& record, const StagedGraph& graph,
            const ImportContext& context)
      : base_(base), record_(record), graph_(graph), context_(context) {}

  void AddOld(const Table<int64_t>& old_keys, const Removals& removals, Spool& keys) const {
    const bool may_strand =
        !record_.types_without_table.empty() && removals.node_count + removals.edge_count > 0;
    const Table<bool> stranded =
        may_strand ? StrandedNodes(base_, removals, context_.scratch) : Table<bool>();
    for (Rank node = 0; node < base_.size(); ++node) {
      const bool unnamed =
          may_strand && stranded[node] && LacksTable(old_keys[node]) && !base_.HasLabel(node);
      if (!removals.nodes[node] && !unnamed) keys.Put(old_keys[node]);
    }
  }

  void AddNew(Spool& keys) const {
    const bool create = context_.options.build.rules.missing_nodes == MissingNodes::kCreate;
    const auto add = [&](std::span<const int64_t> named, bool listed) {
      for (const int64_t key : named) {
        if (listed || create || LacksTable(key)) keys.Put(key);
      }
    };
    for (const StagedNodes& table : graph_.node_tables()) {
      add(table.log.keys(), table.listing != NodeListing::kSome);
    }
    add(graph_.edges().keys(), /*listed=*/false);
  }

 private:
  bool LacksTable(int64_t key) const {
    const std::string_view name = graph_.several_types() ? graph_.names()[key] : "";
    return record_.types_without_table.contains(std::string(name.substr(0, name.find(':'))));
  }

  const BaseGraph& base_;
  const ImportRecord& record_;
  const StagedGraph& graph_;
  const ImportContext& context_;
};

KeyLists ListKeys(const KeyLister& lister, const Table<int64_t>& old_keys, const Removals& removals,
                  Spool& keys) {
  lister.AddOld(old_keys, removals, keys);
  lister.AddNew(keys);
  keys.Seal();
  return {keys.View<int64_t>()};
}

}  // namespace

UpdatedNodes::UpdatedNodes(const BaseGraph& base, const ImportRecord& record,
                           const Removals& removals, const StagedTypes& types, StagedGraph& graph,
                           const ImportContext& context)
    : base_(base),
      graph_(graph),
      old_keys_(KeysOfOldNodes(base, graph, context.scratch)),
      keys_(context.scratch),
      joined_(graph, context.options.build.rules, context.options.build.shards, context.scratch,
              ListKeys({base, record, graph, context}, old_keys_, removals, keys_)),
      old_ranks_after_(context.scratch, size()),
      new_ranks_after_(context.scratch, base.size()) {
  for (Rank old = 0; old < base.size(); ++old) {
    const Rank rank = joined_.order().index().Find(old_keys_[old]);
    if (rank == kNoRank || removals.nodes[old]) continue;
    old_ranks_after_[rank] = old + 1;
    new_ranks_after_[old] = rank + 1;
    ++kept_;
  }
  FindTypes(types);
}

void UpdatedNodes::FindTypes(const StagedTypes& types) {
  Require(!base_.info().node_type_names.empty() || !types.empty() || joined_.type_names().empty(),
          "the old graph's nodes have no types; pass --node-type-column none");
  for (const StagedNodes& table : graph_.node_tables()) {
    if (table.log.type_numbers.empty()) continue;
    for (const auto& [old, staged] : types) new_types_[old] = table.log.type_numbers[staged];
  }
  for (Rank rank = 0; rank < size() && types.size() > 1; ++rank) {
    if (Old(rank) != kNoRank || !IsListed(rank) || IsGivenType(rank)) continue;
    Fail(
        ErrorCode::kInvalidArgument, "node ", joined_.order().Describe(rank),
        " is new and has no type, as the old graph's nodes have; give its table a column of types");
  }
}

bool UpdatedNodes::HasRow(Rank rank) const {
  return std::ranges::any_of(graph_.node_tables(), [&](const StagedNodes& table) {
    return joined_.RowsOf(table).Has(rank);
  });
}

bool UpdatedNodes::IsListed(Rank rank) const {
  return std::ranges::any_of(graph_.node_tables(), [&](const StagedNodes& table) {
    return table.listing != NodeListing::kSome && joined_.RowsOf(table).Has(rank);
  });
}

bool UpdatedNodes::IsGivenType(Rank rank) const {
  return std::ranges::any_of(graph_.node_tables(), [&](const StagedNodes& table) {
    return table.gives_types && joined_.RowsOf(table).Has(rank);
  });
}

TypeId UpdatedNodes::Type(Rank rank) const {
  if (Old(rank) == kNoRank || IsGivenType(rank)) return joined_.Type(rank);
  const TypeId type = base_.Node(Old(rank)).type;
  return new_types_.contains(type) ? new_types_.at(type) : type;
}

float UpdatedNodes::Weight(Rank rank) const {
  for (const StagedNodes& table : graph_.node_tables()) {
    const NodeRows& rows = joined_.RowsOf(table);
    if (table.gives_weights && rows.Has(rank)) return rows.Weight(rank);
  }
  return Old(rank) == kNoRank ? 1 : base_.Node(Old(rank)).weight;
}

}  // namespace gannet::internal
