#include "datasets/import/assemble/description.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/assemble/similar_names.h"

namespace gannet::internal {
namespace {

int64_t CountIsolated(const NodeOrder& nodes, const SortedEdges& edges, Scratch& scratch) {
  const Table<bool> linked(scratch, nodes.size());
  for (Rank place = 0; place < nodes.size(); ++place) {
    const EdgeSpan row = edges.rows[place];
    if (row.size() > 0) linked[nodes.RankAt(place)] = true;
    // In a symmetric graph, every target is a source too.
    if (edges.counts.asymmetry == 0) continue;
    for (uint64_t i = row.begin; i < row.end; ++i) linked[edges.edges[i].target] = true;
  }
  return std::ranges::count(linked, false);
}

// The first few names.
std::string ListNames(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 10;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    shown.push_back(Printable(names[i]));
  }
  if (names.size() > kMostListed) shown.emplace_back("...");
  return Join(shown);
}

void DescribeNodeLabels(const FeatureSource& labels, uint64_t nodes, Summary& summary) {
  const FeatureInfo& info = labels.info;
  uint64_t labelled = 0;
  for (uint64_t rank = 0; rank < nodes; ++rank) {
    labels.read(rank, [&](const FeatureValue&) { ++labelled; });
  }
  if (info.classes.empty()) return summary.Say("labels", "numbers, on ", Counted(labelled, "node"));
  summary.Say("classes", info.classes.size(), " (", ListNames(info.classes), ") on ",
              Counted(labelled, "node"), info.width > 1 ? ", each with any number of them" : "");
}

void DescribeEdgeFeature(const FeatureInfo& info, Summary& summary) {
  if (info.name == "label") {
    summary.Say("edge labels", info.classes.empty() ? "numbers"
                                                    : Text(info.classes.size(), " classes (",
                                                           ListNames(info.classes), ")"));
  } else if (info.name != "split") {
    summary.Say("edge feature", DescribeFeature(info));
  }
}

// The nodes that no table of their type lists, although there is one.
uint64_t CountCreated(const StagedGraph& graph, const JoinedNodes& nodes) {
  uint64_t created = 0;
  for (const StagedNodes& table : graph.node_tables()) {
    if (&table != graph.DefiningTable(table.type)) continue;
    const auto [first, end] = nodes.RanksOf(table.type);
    created += end - first - table.log.size();
  }
  return created;
}

}  // namespace

void DescribeNames(const Corrections& corrections, Summary& summary) {
  if (corrections.first_name.empty() || corrections.several_types) return;
  summary.Say("ids",
              "names, since not all are integers; the first that is not: ", corrections.first_name);
}

void DescribeNodes(const StagedGraph& graph, const JoinedNodes& nodes, const SortedEdges& edges,
                   Scratch& scratch, Summary& summary) {
  NoteSimilarNames(graph.names(), summary);
  const uint64_t created = CountCreated(graph, nodes);
  summary.Say("nodes", nodes.size(), ", of which ", CountIsolated(nodes.order(), edges, scratch),
              " isolated",
              created > 0 ? Text(" and ", created, " created for ids that were missing") : "");
  if (graph.several_types()) {
    std::vector<std::string> sizes;
    for (const std::string& type : graph.node_types()) {
      const auto [first, end] = nodes.RanksOf(type);
      sizes.push_back(Text(end - first, " ", Printable(type)));
    }
    summary.Say("", Join(sizes), "; each is named TYPE:ID");
  }
  DescribeDroppedRows(graph, nodes, summary);
}

void DescribeDroppedRows(const StagedGraph& graph, const JoinedNodes& nodes, Summary& summary) {
  for (const StagedNodes& table : graph.node_tables()) {
    const uint64_t dropped = nodes.RowsOf(table).dropped();
    if (dropped > 0)
      summary.Say("dropped", Counted(dropped, "row"), " of ", table.name, ", for missing nodes");
  }
}

void DescribeEdges(const EdgeCounts& counts, const std::string& origin, const EdgeRules& rules,
                   Summary& summary) {
  summary.Say("edges", counts.stored, " directed, from ", origin,
              counts.weighted ? ", weighted" : "", counts.typed ? ", typed" : "",
              counts.created || counts.removed ? ", temporal" : "",
              counts.asymmetry == 0 ? "; symmetric" : "; not symmetric");

  const bool merged = rules.undirected || rules.merge != Merge::kNone;
  std::string repeats = Counted(counts.repeats, "repeat");
  if (counts.repeats > 0) repeats += merged ? " merged" : " kept";
  const uint64_t loop_count = counts.self_loops + counts.dropped_self_loops;
  std::string loops = Counted(loop_count, "self loop");
  if (loop_count > 0) loops += counts.dropped_self_loops > 0 ? " dropped" : " kept";
  summary.Say("", repeats, ", ", loops);

  if (counts.dropped_for_nodes > 0) {
    summary.Say("dropped", Counted(counts.dropped_for_nodes, "edge"), ", for missing nodes");
  }
  if (counts.repeats > 0 && !merged) {
    summary.Note(
        "a repeated edge counts each time; to merge repeats, pass --merge first or --merge sum");
  }
  if (counts.asymmetry != 0) {
    summary.Note(
        "the graph is not symmetric, and a node gathers from the targets of its edges; pass "
        "--reverse to gather from the sources as PyG and DGL do, or --undirected for both");
  }
}

void DescribeEdgeSplits(const std::map<std::string, int64_t>& sizes, Summary& summary) {
  std::vector<std::string> listed;
  for (const char* name : kSplitNames) {
    if (sizes.contains(name)) listed.push_back(Text(name, " ", sizes.at(name)));
  }
  if (!listed.empty()) summary.Say("edge splits", Join(listed));
}

void DescribeContent(const GraphParts& parts, Summary& summary) {
  for (const FeatureSource& source : parts.node_features) {
    if (source.info.name == "label") {
      DescribeNodeLabels(source, parts.nodes.size(), summary);
    } else {
      summary.Say("node feature", DescribeFeature(source.info));
    }
  }
  for (const FeatureSource& source : parts.edge_features) DescribeEdgeFeature(source.info, summary);
  if (!parts.node_type_names.empty()) {
    summary.Say("node types", ListNames(parts.node_type_names), ", numbered from 0");
  }
  if (!parts.edge_type_names.empty()) {
    summary.Say("edge types", ListNames(parts.edge_type_names), ", numbered from 0");
  }
}

}  // namespace gannet::internal
