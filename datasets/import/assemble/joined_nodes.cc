#include "datasets/import/assemble/joined_nodes.h"

#include <algorithm>
#include <set>

#include "base/bisect.h"
#include "base/fail.h"

namespace gannet::internal {
namespace {

// A type's nodes are those that its table lists or, without a table, all that are named anywhere.
KeyLists TypedNodeKeys(const StagedGraph& graph, bool create, Spool& implied) {
  KeyLists lists;
  std::set<std::string, std::less<>> listed;
  for (const std::string& type : graph.node_types()) {
    const StagedNodes* defining = graph.DefiningTable(type);
    if (defining == nullptr || create) continue;
    lists.push_back(defining->log.keys());
    listed.insert(type);
  }
  for (uint64_t key = 0; key < graph.names().size(); ++key) {
    const std::string_view name = graph.names()[key];
    if (!listed.contains(name.substr(0, name.find(':')))) implied.Put(static_cast<int64_t>(key));
  }
  implied.Seal();
  lists.push_back(implied.View<int64_t>());
  return lists;
}

KeyLists NodeKeys(const StagedGraph& graph, const EdgeRules& rules, Spool& implied) {
  const bool create = rules.missing_nodes == MissingNodes::kCreate;
  if (graph.several_types()) return TypedNodeKeys(graph, create, implied);
  const StagedNodes* defining = graph.DefiningTable();
  if (defining != nullptr && !create) return {defining->log.keys()};
  KeyLists lists{graph.edges().keys()};
  for (const StagedNodes& table : graph.node_tables()) lists.push_back(table.log.keys());
  return lists;
}

}  // namespace

bool ListsLabelPairs(const StagedNodes& table) {
  return table.listing == NodeListing::kSome && table.features.size() == 1 &&
         table.features[0].use == FeatureUse::kLabel && table.features[0].text;
}

JoinedNodes::JoinedNodes(StagedGraph& graph, const EdgeRules& rules, int shards, Scratch& scratch,
                         const KeyLists& keys)
    : several_types_(graph.several_types()),
      implied_keys_(scratch),
      order_(scratch, keys.empty() ? NodeKeys(graph, rules, implied_keys_) : keys, graph.names(),
             shards) {
  Require(size() > 0, "the input has no nodes and no edges");
  const std::deque<StagedNodes>& tables = graph.node_tables();
  for (size_t i = 0; i < tables.size(); ++i) {
    const RowLog& log = tables[i].log;
    rows_.emplace_back(scratch, log, order_,
                       RowRules{.drop_unknown = rules.missing_nodes == MissingNodes::kDrop,
                                .repeats = ListsLabelPairs(tables[i])});
    rows_of_[&tables[i]] = &rows_.back();
    if (log.types.used() || tables[i].gives_types) {
      Require(typed_ == i || !tables[typed_].log.types.used(), "both ", tables[typed_].name,
              " and ", tables[i].name, " give nodes types; keep those in one table");
      typed_ = i;
    }
    if (log.weights.used()) {
      const StagedNodes& last = tables[weighted_.empty() ? i : weighted_.back()];
      Require(weighted_.empty() || last.type != tables[i].type, "both ", last.name, " and ",
              tables[i].name, " give nodes weights; keep those in one table");
      weighted_.push_back(i);
    }
  }
  type_names_ = graph.NumberNodeTypes(typed_);
  if (graph.node_types().empty()) return;
  Require(!tables[typed_].log.types.used(), tables[typed_].name,
          " has a type, so it can have no column of types; leave out --node-type-column");
  type_names_.assign(graph.node_types().begin(), graph.node_types().end());
  if (several_types_) FindTypeRanges();
}

std::pair<uint64_t, uint64_t> JoinedNodes::RanksOf(const std::string& type) const {
  if (!several_types_) return {0, size()};
  const auto first_from = [&](const std::string& name) {
    return PartitionPoint(uint64_t{0}, size(), [&](uint64_t rank) {
      return order_.Name(static_cast<Rank>(rank)) < name;
    });
  };
  return {first_from(type + ":"), first_from(type + ";")};  // The semicolon is the next byte.
}

void JoinedNodes::FindTypeRanges() {
  for (const std::string& type : type_names_) {
    const auto [first, end] = RanksOf(type);
    if (first < end) first_ranks_.emplace_back(first, TypeNumber(type));
  }
  std::ranges::sort(first_ranks_);
}

TypeId JoinedNodes::Type(Rank rank) const {
  if (!several_types_) return rows_[typed_].Type(rank);
  return std::prev(std::ranges::upper_bound(first_ranks_, std::pair(rank, kMaxTypeId)))->second;
}

float JoinedNodes::Weight(Rank rank) const {
  for (const size_t table : weighted_) {
    if (rows_[table].Has(rank)) return rows_[table].Weight(rank);
  }
  return 1;
}

TypeId JoinedNodes::TypeNumber(const std::string& type) const {
  return static_cast<TypeId>(std::ranges::lower_bound(type_names_, type) - type_names_.begin());
}

}  // namespace gannet::internal
