#pragma once

#include <map>

#include "datasets/import/assemble/joined_nodes.h"
#include "datasets/import/update/import_record.h"
#include "datasets/import/update/removals.h"

namespace gannet::internal {

// The old graph's types are numbered together with those of the new rows. This gives each old one
// the number that its StagedGraph has for it meanwhile.
using StagedTypes = std::map<TypeId, TypeId>;

// The nodes after an update: those that stay, and those that its tables add.
class UpdatedNodes {
 public:
  UpdatedNodes(const BaseGraph& base, const ImportRecord& record, const Removals& removals,
               const StagedTypes& types, StagedGraph& graph, const ImportContext& context);

  const JoinedNodes& joined() const { return joined_; }
  uint64_t size() const { return joined_.size(); }
  uint64_t kept() const { return kept_; }

  // Between ranks here and in the old graph. kNoRank for a node that is not in both.
  Rank Old(Rank rank) const { return old_ranks_after_[rank] - 1; }
  Rank New(Rank old) const { return new_ranks_after_[old] - 1; }
  bool HasRow(Rank rank) const;  // In any table of the update.
  // Whether a table of the update lists the node. One that is new and not listed was only named.
  bool IsListed(Rank rank) const;

  TypeId Type(Rank rank) const;
  float Weight(Rank rank) const;

 private:
  void FindTypes(const StagedTypes& types);
  bool IsGivenType(Rank rank) const;

  const BaseGraph& base_;
  const StagedGraph& graph_;
  Table<int64_t> old_keys_;  // By old rank.
  Spool keys_;
  JoinedNodes joined_;
  Table<Rank> old_ranks_after_;
  Table<Rank> new_ranks_after_;
  uint64_t kept_ = 0;
  std::map<TypeId, TypeId> new_types_;  // By the old ones, if their numbers may differ.
};

}  // namespace gannet::internal
