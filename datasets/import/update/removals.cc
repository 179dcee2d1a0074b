#include "datasets/import/update/removals.h"

#include <utility>

#include "base/quoted.h"
#include "datasets/import/formats/given_tables.h"
#include "datasets/import/listed_rows.h"
#include "datasets/import/staging/stored_columns.h"
#include "datasets/import/update/base_rules.h"

namespace gannet::internal {
namespace {

class RemovalReader {
 public:
  RemovalReader(const BaseGraph& base, const ImportContext& context)
      : base_(base),
        context_(context),
        rules_(context.options.build.rules),
        several_types_(base.several_types()),
        type_names_(StoredTypeNames(base.info(), Scope::kEdge)),
        removals_(base, context.scratch) {}

  Removals Read() && {
    for (const TableRequest& request :
         Requests(TableKind::kNodes, context_.options.removed_nodes)) {
      ScanListedNodes(request, Earlier(request, request.node_type), context_,
                      [&](const std::string& id) { RemoveNode(NameOf(request.node_type, id)); });
    }
    for (const TableRequest& request :
         Requests(TableKind::kEdges, context_.options.removed_edges)) {
      const Relation relation = request.relation.value_or(Relation());
      ScanListedEdges(request, Earlier(request, relation.source), context_,
                      {Role::kType, Role::kTime},
                      [&](const ListedEdge& edge) { RemoveEdges(relation, edge); });
    }
    if (unknown_ > 0) {
      context_.summary.Say("dropped", Counted(unknown_, "row"),
                           " to remove, which the old graph lacks");
    }
    return std::move(removals_);
  }

 private:
  std::vector<TableRequest> Requests(TableKind kind,
                                     const std::vector<std::filesystem::path>& paths) const {
    const ImportOptions& options = context_.options;
    GivenTables tables = ListTables(kind, paths, options, context_.unpacker);
    MatchTypes(base_, tables);
    std::vector<TableRequest> requests;
    for (const GivenTable& table : tables) {
      requests.push_back({.kind = kind,
                          .files = table.files,
                          .text = options.text[static_cast<int>(kind)],
                          .choices = options.columns,
                          .node_type = table.node_type,
                          .relation = table.relation});
    }
    return requests;
  }

  std::string PrefixOf(const std::string& type) const {
    return several_types_ && !type.empty() ? type + ":" : "";
  }

  // Without a type, a table gives whole names.
  std::string NameOf(const std::string& type, const std::string& id) const {
    return PrefixOf(type) + id;
  }

  EarlierTables Earlier(const TableRequest& request, const std::string& type) const {
    EarlierTables earlier{.list_nodes = true, .named = base_.info().named};
    AddStoredGraph(base_.graph(), request, PrefixOf(type), earlier);
    return earlier;
  }

  void NoteUnknown(const std::string& what) {
    ++unknown_;
    if (rules_.missing_nodes == MissingNodes::kDrop) return;
    Fail(ErrorCode::kNotFound, "the old graph has no ", what,
         " to remove; to pass over such rows, pass --missing-nodes drop");
  }

  void RemoveNode(const std::string& name) {
    const Rank node = base_.Find(name);
    if (node == kNoRank) return NoteUnknown("node " + Quoted(name));
    if (!std::exchange(removals_.nodes[node], true)) ++removals_.node_count;
  }

  void RemoveEdges(const Relation& relation, ListedEdge listed) {
    if (!relation.name.empty()) listed.type = relation.name;
    const std::string from = NameOf(relation.source, listed.source);
    const std::string to = NameOf(relation.target, listed.target);
    Rank source = base_.Find(from);
    Rank target = base_.Find(to);
    if (rules_.reverse) std::swap(source, target);
    bool found = false;
    const auto remove = [&](const Edge& edge) {
      if (listed.type && !type_names_.empty() && type_names_.at(edge.type) != *listed.type) return;
      if (listed.time && base_.info().temporal && edge.created != *listed.time) return;
      found = true;
      if (!std::exchange(removals_.edges[edge.values], true)) ++removals_.edge_count;
    };
    if (source != kNoRank && target != kNoRank) {
      base_.ForEachEdgeBetween(source, target, remove);
      if (rules_.undirected) base_.ForEachEdgeBetween(target, source, remove);
    }
    if (found) return;
    NoteUnknown(Text("edge from ", Quoted(from), " to ", Quoted(to),
                     listed.type ? " of the type " + Quoted(*listed.type) : "",
                     listed.time ? " at that time" : ""));
  }

  const BaseGraph& base_;
  const ImportContext& context_;
  const EdgeRules& rules_;
  bool several_types_;
  std::map<TypeId, std::string> type_names_;
  Removals removals_;
  uint64_t unknown_ = 0;
};

}  // namespace

Removals ReadRemovals(const BaseGraph& base, const ImportContext& context) {
  return RemovalReader(base, context).Read();
}

}  // namespace gannet::internal
