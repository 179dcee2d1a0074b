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

// The first few names. It also notes two that look alike.
std::string ListNames(const char* plural, const std::vector<std::string>& names, Summary& summary) {
  NoteSimilarNames(
      plural, names.size(), [&](uint64_t i) { return std::string_view(names[i]); }, summary);
  constexpr size_t kMostListed = 10;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    shown.push_back(Printable(names[i]));
  }
  if (names.size() > kMostListed) shown.emplace_back("...");
  return Join(shown);
}

void DescribeClasses(const FeatureSource& labels, uint64_t nodes, Summary& summary) {
  const FeatureInfo& info = labels.info;
  uint64_t labelled = 0;
  for (uint64_t rank = 0; rank < nodes; ++rank) {
    labels.read(rank, [&](const FeatureValue&) { ++labelled; });
  }
  summary.Say("classes", info.classes.size(), " (", ListNames("classes", info.classes, summary),
              ") on ", Counted(labelled, "node"),
              info.width > 1 ? ", each with any number of them" : "");
}

}  // namespace

void DescribeNodes(const StagedGraph& graph, const NodeOrder& nodes,
                   const std::deque<NodeRows>& rows, const SortedEdges& edges, Scratch& scratch,
                   Summary& summary) {
  NoteSimilarNames(
      "nodes", graph.names().size(), [&](uint64_t i) { return graph.names()[i]; }, summary);
  const StagedNodes* defining = graph.DefiningTable();
  const uint64_t created = defining != nullptr ? nodes.size() - defining->log.size() : 0;
  summary.Say("nodes", nodes.size(), ", of which ", CountIsolated(nodes, edges, scratch),
              " isolated",
              created > 0 ? Text(" and ", created, " created for ids that were missing") : "");
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].dropped() == 0) continue;
    summary.Say("dropped", Counted(rows[i].dropped(), "row"), " of ", graph.node_tables()[i].name,
                ", for missing nodes");
  }
}

void DescribeEdges(const EdgeCounts& counts, uint64_t rows, const EdgeRules& rules,
                   Summary& summary) {
  summary.Say("edges", counts.stored, " directed, from ", Counted(rows, "row"),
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

void DescribeFeatures(const char* scope, const std::vector<FeatureSource>& sources, uint64_t nodes,
                      Summary& summary) {
  for (const FeatureSource& source : sources) {
    if (source.info.classes.empty()) {
      summary.Say(Text(scope, " feature"), DescribeFeature(source.info));
    } else {
      DescribeClasses(source, nodes, summary);
    }
  }
}

void DescribeTypes(const char* topic, const std::vector<std::string>& names, Summary& summary) {
  if (!names.empty()) summary.Say(topic, ListNames(topic, names, summary), ", numbered from 0");
}

}  // namespace gannet::internal
