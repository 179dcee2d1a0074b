#include "encoders/graph_reader.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/quoted.h"
#include "encoders/edge_labels.h"

namespace gannet::internal {
namespace {

constexpr int64_t kMostRelations = 32;
constexpr int64_t kMostKindsWithDegrees = 16;  // Each costs a call for every batch.

std::vector<double> LogDegrees(const Array<int64_t>& degrees) {
  std::vector<double> logarithms;
  logarithms.reserve(degrees.size());
  for (const int64_t degree : degrees) logarithms.push_back(std::log1p(degree));
  return logarithms;
}

// A graph without edges cannot lack anything of them.
Graph RequireFit(const Graph& graph, const EdgePlan& plan) {
  const GraphInfo& info = graph.info();
  const auto require = [](bool ok, const char* what, const char* flag) {
    if (ok) return;
    Fail(ErrorCode::kFailedPrecondition, "the model was trained on ", what,
         ", and this graph has none; import it with them (", flag, ")");
  };
  require(!plan.timed || plan.for_edges || HasNodeTimes(info), "nodes with times", "--time-column");
  if (info.edges == 0) return graph;
  require(!plan.weights || info.weighted, "edges with weights", "--weight-column");
  require(!plan.ages || (plan.timed && !plan.for_edges) || info.temporal, "edges with times",
          "--time-column");
  return graph;
}

}  // namespace

int64_t EdgePlan::kinds() const {
  return std::min(std::ssize(relations), kMostRelations) * (directed ? 2 : 1);
}

GraphReader::GraphReader(Graph graph, EdgePlan plan, std::span<const Link> hidden,
                         const std::filesystem::path& cache)
    : graph_(std::move(graph)),
      plan_(std::move(plan)),
      edges_(RequireFit(graph_, plan_),
             {.reverses = plan_.reverses,
              .node_times = plan_.timed && HasNodeTimes(graph_.info()),
              .hidden = hidden},
             cache) {
  MatchRelations();
  if (plan_.ages || plan_.timed) latest_ = LatestTime();
}

void GraphReader::MatchRelations() {
  const GraphInfo& info = graph_.info();
  const int64_t directions = plan_.reverses ? 2 : 1;
  types_of_kind_.resize(plan_.kinds());
  for (const auto& [stored, count] : info.edges_by_type) {
    const std::string name = TypeName(info, Scope::kEdge, stored);
    int64_t relation = std::ranges::find(plan_.relations, name) - plan_.relations.begin();
    // A single relation is the same one, whether or not it was given a name.
    if (plan_.relations.size() == 1 && info.edges_by_type.size() == 1 &&
        (name == "0" || plan_.relations[0] == "0")) {
      relation = 0;
    }
    if (relation == std::ssize(plan_.relations)) {
      Fail(ErrorCode::kFailedPrecondition, "this graph has edges of the type ", Quoted(name),
           ", and the model's graph had ",
           plan_.relations.empty() ? "no edges" : Printable(Join(plan_.relations), 400),
           "; import it without those edges, or train on it");
    }
    for (int64_t reversed = 0; reversed < directions; ++reversed) {
      const TypeId type = edges_.TypeOf(stored, reversed == 1);
      int64_t kind = std::min(relation, kMostRelations - 1);
      if (plan_.directed) kind = 2 * kind + reversed;
      kind_of_type_.resize(type + 1);
      kind_of_type_[type] = kind;
      if (edges().info().edges_by_type.contains(type)) types_of_kind_[kind].push_back(type);
    }
  }
}

// Of a sample, which is near enough for ages and costs little on a graph of any size.
Time GraphReader::LatestTime() const {
  constexpr int64_t kProbes = 1 << 14;
  const Array<NodeId> nodes =
      graph_.NodesAt(kAllNodes, SpreadPositions(graph_.info().nodes, kProbes));
  Array<Time> times =
      edges()
          .SampleNeighbors(
              nodes, {.fanout = 1, .strategy = Strategy::kMostRecent, .columns = {.times = true}})
          .created;
  if (plan_.timed && !plan_.for_edges)
    std::ranges::copy(NodeTimes(graph_, nodes), std::back_inserter(times));
  std::erase(times, kAlways);
  return times.empty() ? 0 : std::ranges::max(times);
}

Blocks GraphReader::Sample(std::span<const NodeId> seeds, const std::vector<int64_t>& fanouts,
                           const RandomKey& key, const EdgeFilter& filter) const {
  Require(filter.types.empty(), "an EncodedGraph takes edges of every type");
  Array<Time> times(filter.times.begin(), filter.times.end());
  if (plan_.timed && times.empty()) {
    times = plan_.for_edges ? Array<Time>(seeds.size(), kAlways) : NodeTimes(graph_, seeds);
    std::ranges::replace(times, kAlways, kEndOfTime);
  }
  const bool columns = (plan_.columns || plan_.labels) && graph_.info().edges > 0;
  const bool latest = plan_.timed && plan_.for_edges;
  return SampleBlocks(edges(), seeds,
                      {.fanouts = fanouts,
                       .strategy = latest ? Strategy::kMostRecent : Strategy::kUniform,
                       .key = key,
                       .filter = {.times = times, .excluded = filter.excluded},
                       .edge_weights = plan_.weights,
                       .edge_types = plan_.kinds() > 1 || columns,
                       .degrees = true,
                       .edge_times = plan_.ages,
                       .edge_positions = columns});
}

Items GraphReader::NodesOf(const Blocks& blocks, bool with_edges,
                           std::span<const NodePair> excluded) const {
  const std::map<TypeId, int64_t>& types = graph_.info().nodes_by_type;
  const size_t count = blocks.nodes.size();
  Items items{.graph = graph_,
              .nodes = blocks.nodes,
              .types = types.size() == 1 ? Array<TypeId>(count, types.begin()->first)
                                         : graph_.NodeTypes(blocks.nodes),
              .times = blocks.times,
              .latest = latest_};
  items.measures[kDegreeMeasure] = LogDegrees(blocks.degrees);
  if (plan_.kinds() == 1 || plan_.kinds() > kMostKindsWithDegrees) return items;
  for (int64_t kind = 0; kind < plan_.kinds(); ++kind) {
    const TypeList& wanted = types_of_kind_[kind];
    items.measures[Text(kDegreeMeasure, " by kind ", kind)] =
        with_edges && !wanted.empty()
            ? LogDegrees(edges().Degrees(
                  blocks.nodes, {.types = wanted, .times = blocks.times, .excluded = excluded}))
            : std::vector<double>(count);
  }
  return items;
}

Items GraphReader::EdgesOf(const Blocks& blocks, const Block& block) const {
  Items items{.graph = graph_,
              .scope = Scope::kEdge,
              .types = Array<TypeId>(block.num_edges(), 0),
              .latest = latest_};
  Array<NodeId> targets;
  for (int64_t row = 0; row < block.num_rows; ++row) {
    for (int64_t i = block.offsets[row]; i < block.offsets[row + 1]; ++i) {
      if (!blocks.times.empty()) items.times.push_back(blocks.times[row]);
      if (block.positions.empty()) continue;
      items.edges.push_back({blocks.nodes[row], block.positions[i]});
      items.types[i] = edges_.StoredType(block.types[i]);
      targets.push_back(blocks.nodes[block.columns[i]]);
    }
  }
  items.edges = edges_.StoredEdges(std::move(items.edges), targets, block.types);
  if (plan_.weights) items.measures["weight"].assign(block.weights.begin(), block.weights.end());
  if (plan_.ages) {
    std::vector<double>& ages = items.measures["age"];
    for (const Time created : block.created) {
      ages.push_back(std::asinh(items.AgeOf(created, std::ssize(ages))));
    }
  }
  if (plan_.labels) MeasureLabels(items);
  return items;
}

void GraphReader::MeasureLabels(Items& edges) const {
  constexpr size_t kMostClasses = 16;
  const std::vector<std::string>& classes = plan_.classes;
  const std::vector<double> labels = EdgeLabels(graph_, "label", classes, edges.edges, edges.types);
  if (classes.empty()) edges.measures["label"] = labels;
  for (size_t place = 0; place < std::min(classes.size(), kMostClasses); ++place) {
    std::vector<double>& marks = edges.measures["label " + classes[place]];
    for (const double label : labels) marks.push_back(label == static_cast<double>(place) ? 1 : 0);
  }
}

Items GraphReader::ItemsOf(std::span<const Link> links) const {
  Items items{.graph = graph_, .scope = Scope::kEdge, .latest = latest_};
  for (const Link& link : links) {
    items.edges.push_back({link.source, link.position});
    items.types.push_back(link.type);
    if (plan_.timed) items.times.push_back(link.time);
  }
  if (plan_.weights) {
    std::vector<double>& weights = items.measures["weight"];
    for (const Link& link : links) weights.push_back(link.weight);
  }
  return items;
}

}  // namespace gannet::internal
