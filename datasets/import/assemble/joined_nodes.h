#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "datasets/import/staging/staged_graph.h"
#include "graph_engine/build/node_order.h"

namespace gannet::internal {

// A table of nothing but ids and classes may have a row for each class of a node.
bool ListsLabelPairs(const StagedNodes& table);

// The nodes of all the staged tables, numbered, each with its type and its row in each table.
class JoinedNodes {
 public:
  // `keys` say which nodes there are. Without them, the tables and the rules do.
  JoinedNodes(StagedGraph& graph, const EdgeRules& rules, int shards, Scratch& scratch,
              const KeyLists& keys = {});

  const NodeOrder& order() const { return order_; }
  uint64_t size() const { return order_.size(); }
  const NodeRows& RowsOf(const StagedNodes& table) const { return *rows_of_.at(&table); }
  // The first rank and the end of those that a table of this type is about.
  std::pair<uint64_t, uint64_t> RanksOf(const std::string& type) const;

  TypeId Type(Rank rank) const;
  float Weight(Rank rank) const;
  // Empty if the types are only numbers.
  const std::vector<std::string>& type_names() const { return type_names_; }
  // The number of one of the graph's node_types().
  TypeId TypeNumber(const std::string& type) const;

 private:
  void FindTypeRanges();

  bool several_types_;
  Spool implied_keys_;  // Of the types that no table lists.
  NodeOrder order_;
  std::deque<NodeRows> rows_;
  std::map<const StagedNodes*, const NodeRows*> rows_of_;
  size_t typed_ = 0;              // The table that has a column of types, if any has.
  std::vector<size_t> weighted_;  // Those that have a column of weights.
  std::vector<std::string> type_names_;
  // With several types, each is a range of ranks. These are their starts, ascending.
  std::vector<std::pair<Rank, TypeId>> first_ranks_;
};

}  // namespace gannet::internal
