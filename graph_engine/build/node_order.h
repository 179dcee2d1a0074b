#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph_engine/build/key_index.h"
#include "graph_engine/build/name_table.h"
#include "graph_engine/build/rows.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// The nodes of a graph in their two orders. A node's rank is its position by id, and its place is
// its position by shard and then by id.
class NodeOrder {
 public:
  // The nodes are the keys in `lists`. With any names, all keys are numbers of names.
  NodeOrder(Scratch& scratch, const KeyLists& lists, const NameTable& names, int shards);

  uint64_t size() const { return index_.keys().size(); }
  const KeyIndex& index() const { return index_; }
  const Partitioner& partitioner() const { return partitioner_; }
  bool named() const { return names_.size() > 0; }

  // The id as it is stored.
  uint64_t Code(Rank rank) const {
    const bool plain = partitioner_.kind == Partitioner::Kind::kModulo;
    return plain ? rank : partitioner_.Code(index_.keys()[rank]);
  }
  std::string_view Name(Rank rank) const { return names_[index_.keys()[rank]]; }
  std::string Describe(Rank rank) const;
  // A number to draw by, which is the same in every graph: also where node 7 is called "7".
  uint64_t Identity(Rank rank) const;

  Rank PlaceOf(Rank rank) const { return places_.empty() ? rank : places_[rank]; }
  Rank RankAt(Rank place) const { return ranks_.empty() ? place : ranks_[place]; }
  Rank FirstPlace(uint64_t shard) const { return first_places_[shard]; }

  const NameTable& names() const { return names_; }

 private:
  void Place(Scratch& scratch);

  const NameTable& names_;
  KeyIndex index_;
  Partitioner partitioner_;
  std::vector<Rank> first_places_;
  Table<Rank> places_;
  Table<Rank> ranks_;
};

// The key as the user wrote it.
std::string DescribeKey(const NameTable& names, int64_t key);

// `what` says where the key stands, such as "the edge from 1 to 2".
[[noreturn]] void FailMissingNode(const std::string& what, const NameTable& names, int64_t key);

struct RowRules {
  bool drop_unknown = false;  // Otherwise a row for an unknown node is an error.
  bool repeats = false;       // Otherwise two rows for one node are.
};

// The row that each node has in a table of nodes. Of several, it is the last.
class NodeRows {
 public:
  NodeRows(Scratch& scratch, const RowLog& log, const NodeOrder& order, RowRules rules = {});

  uint64_t dropped() const { return dropped_; }
  bool Has(Rank rank) const { return rows_after_[rank] != 0; }
  TypeId Type(Rank rank) const { return Has(rank) ? log_.Type(Row(rank)) : 0; }
  float Weight(Rank rank) const { return Has(rank) ? log_.weights[Row(rank)] : 1; }
  // Visits the values of a feature in all of the node's rows.
  void Read(Rank rank, int feature, ValueVisitor visit) const;
  std::string Where(Rank rank) const { return Has(rank) ? log_.Where(Row(rank)) : ""; }

 private:
  uint64_t Row(Rank rank) const { return rows_after_[rank] - 1; }

  const RowLog& log_;
  Table<uint32_t> rows_after_;
  Table<uint32_t> earlier_rows_after_;  // By row, where nodes may repeat.
  uint64_t dropped_ = 0;
};

}  // namespace gannet::internal
