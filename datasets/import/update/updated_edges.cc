#include "datasets/import/update/updated_edges.h"

#include <utility>

#include "datasets/import/assemble/staged_items.h"
#include "graph_engine/build/graph_writer.h"

namespace gannet::internal {

UpdatedEdges::UpdatedEdges(const BaseGraph& base, const UpdatedNodes& nodes,
                           const StagedTypes& types, StagedGraph& graph, Removals& removals,
                           const ImportContext& context)
    : base_(base),
      nodes_(nodes),
      graph_(graph),
      removals_(removals),
      rules_(context.options.build.rules),
      summary_(context.summary),
      type_names_(graph.NumberEdgeTypes()) {
  Require(
      !types.empty() || type_names_.empty() || base.info().edges == 0,
      "the old graph's edges have no types; leave the relation out, or pass --type-column none");
  for (const auto& [old, staged] : types) {
    new_types_.resize(old + 1);
    new_types_[old] = graph.edges().type_numbers[staged];
  }
  for (const StagedEdges& table : graph.edge_tables()) {
    Require(table.gives_types || types.size() <= 1, "the old graph has several types of edge, so ",
            "give ", table.name, " a column of types, or pass --edges SOURCE:RELATION:TARGET=FILE");
    CheckTable(table);
  }
  FindRepeats();
}

// An edge without a time would be visible from the start of time, to examples that lie before it.
void UpdatedEdges::CheckTable(const StagedEdges& table) const {
  const std::set<TypeId> types = TypesIn(table, graph_.edges());
  for (const auto& [old, count] : base_.info().edges_by_type) {
    if (!types.contains(NewType(old))) continue;
    Require(table.gives_times || !base_.HasTimes(old), "the old graph's edges have times, and ",
            table.name, " has none; add the column, or name it with --time-column");
    Require(table.gives_weights || rules_.merge == Merge::kSum || !base_.HasWeights(old),
            "the old graph's edges have weights, and ", table.name,
            " has none; add the column, or name it with --weight-column");
  }
}

// An undirected graph has one edge for its ends, type and time, so a new row is a change to that.
void UpdatedEdges::FindRepeats() {
  if (rules_.merge != Merge::kNone) return;
  const RowLog& log = graph_.edges();
  const auto old_rank = [&](int64_t key) {
    const Rank rank = nodes_.joined().order().index().Find(key);
    return rank == kNoRank ? kNoRank : nodes_.Old(rank);
  };
  uint64_t repeats = 0;
  for (uint64_t row = 0; row < log.size(); ++row) {
    Rank source = old_rank(log.keys()[2 * row]);
    Rank target = old_rank(log.keys()[2 * row + 1]);
    if (source == kNoRank || target == kNoRank) continue;
    if (rules_.reverse) std::swap(source, target);
    bool found = false;
    const auto compare = [&](const Edge& edge) {
      if (NewType(edge.type) != log.Type(row) || edge.created != log.created[row]) return;
      found |= !removals_.edges[edge.values];
      removals_.edges[edge.values] |= rules_.undirected;
    };
    base_.ForEachEdgeBetween(source, target, compare);
    if (rules_.undirected) base_.ForEachEdgeBetween(target, source, compare);
    repeats += found ? 1 : 0;
  }
  if (repeats == 0) return;
  if (rules_.undirected) return summary_.Say("changed", Counted(repeats, "edge"));
  summary_.Note(Counted(repeats, "new edge has", "new edges have"),
                " the ends, type and time of an old one, and both are kept; to change an edge, "
                "list it in --remove-edges too");
}

std::vector<EdgeEnds> UpdatedEdges::TypeEnds() const {
  const std::vector<EdgeEnds>& old_ends = base_.info().edge_type_ends;
  if (old_ends.empty()) return {};
  std::vector<EdgeEnds> ends;
  const auto set = [&](TypeId type, EdgeEnds both) {
    ends.resize(std::max<size_t>(ends.size(), type + 1));
    ends[type] = both;
  };
  for (const StagedEdges& table : graph_.edge_tables()) {
    if (!table.relation) continue;
    const EdgeEnds given{nodes_.joined().TypeNumber(table.relation->source),
                         nodes_.joined().TypeNumber(table.relation->target)};
    for (const TypeId type : TypesIn(table, graph_.edges()))
      set(type, EndsAfter(rules_, {given})[0]);
  }
  for (TypeId old = 0; old < std::ssize(old_ends); ++old) set(NewType(old), old_ends[old]);
  return ends;
}

EarlierEdges UpdatedEdges::OldEdges() const {
  const GraphInfo& info = base_.info();
  const auto most = [this](Rank source) {
    return nodes_.Old(source) == kNoRank ? 0 : base_.Degree(nodes_.Old(source));
  };
  const auto read = [this](Rank source, std::vector<Edge>& row) {
    if (nodes_.Old(source) == kNoRank) return;
    base_.AppendEdges(nodes_.Old(source), row);
    size_t kept = 0;
    for (Edge edge : row) {
      edge.target = nodes_.New(edge.target);
      const bool unwanted_loop = rules_.drop_self_loops && edge.target == source;
      if (edge.target == kNoRank || removals_.edges[edge.values] || unwanted_loop) continue;
      edge.type = NewType(edge.type);
      edge.values |= kOldEdge;
      row[kept++] = edge;
    }
    row.resize(kept);
  };
  return {.stride = StrideOf(!info.edge_features.empty(), info.temporal,
                             info.weighted || !new_types_.empty()),
          .reordered =
              graph_.named() != info.named || type_names_.empty() != info.edge_type_names.empty(),
          .most = most,
          .read = read};
}

}  // namespace gannet::internal
