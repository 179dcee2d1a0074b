#pragma once

#include "datasets/import/update/updated_nodes.h"
#include "graph_engine/build/edge_sort.h"

namespace gannet::internal {

// Marks the handle of an old edge, whose other bits are its number.
inline constexpr uint64_t kOldEdge = uint64_t{1} << 62;

// The old graph's edges, beside those of an update's tables. It borrows its arguments.
class UpdatedEdges {
 public:
  // Throws if the new edges lack what the old ones have. It adds the old edges that new ones
  // replace to the removals.
  UpdatedEdges(const BaseGraph& base, const UpdatedNodes& nodes, const StagedTypes& types,
               StagedGraph& graph, Removals& removals, const ImportContext& context);

  const std::vector<std::string>& type_names() const { return type_names_; }
  TypeId NewType(TypeId old) const { return new_types_.empty() ? old : new_types_[old]; }
  std::vector<EdgeEnds> TypeEnds() const;

  // Those that stay.
  EarlierEdges OldEdges() const;

 private:
  void CheckTable(const StagedEdges& table) const;
  void FindRepeats();

  const BaseGraph& base_;
  const UpdatedNodes& nodes_;
  const StagedGraph& graph_;
  Removals& removals_;
  const EdgeRules& rules_;
  Summary& summary_;
  std::vector<std::string> type_names_;
  std::vector<TypeId> new_types_;  // By the old ones. Empty if the old graph has no types.
};

}  // namespace gannet::internal
