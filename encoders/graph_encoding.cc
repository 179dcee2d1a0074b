#include "encoders/graph_encoding.h"

#include <algorithm>
#include <cmath>

#include "base/quoted.h"
#include "encoders/column_plans.h"
#include "encoders/columns.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/find_node.h"

namespace gannet::internal {

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(EdgePlan, relations, reverses, directed, timed,
                                                weights, ages, columns, for_edges, labels, classes)
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int64_t kMostFittedRows = 200'000;
constexpr int64_t kMostFittedSeeds = 20'000;
constexpr int64_t kFittedFanout = 10;

// Some of what a model will learn from.
struct FittedSeeds {
  Array<NodeId> nodes;
  Array<Time> times;  // For the ends of timed links.
  std::vector<Link> links;
};

FittedSeeds SpreadSeeds(const Graph& graph, const EncoderOptions& options) {
  FittedSeeds seeds;
  if (!options.for_edges) {
    const std::string split = graph.info().splits.empty() ? std::string(kAllNodes) : options.split;
    const int64_t size = FindListing(graph.info(), split).size;
    Require(size > 0, "split \"", split, "\" has no node to fit the encoders to");
    seeds.nodes = graph.NodesAt(split, SpreadPositions(size, kMostFittedSeeds));
    return seeds;
  }
  const std::span<const Link> links = options.for_edges->training;
  Require(!links.empty(), "there is no edge to fit the encoders to");
  for (const int64_t place : SpreadPositions(std::ssize(links), kMostFittedSeeds / 2)) {
    const Link& link = seeds.links.emplace_back(links[place]);
    seeds.nodes.insert(seeds.nodes.end(), {link.source, link.target});
    if (link.time != kAlways) seeds.times.insert(seeds.times.end(), 2, link.time - 1);
  }
  return seeds;
}

std::vector<std::string> RelationsByCount(const GraphInfo& info) {
  std::vector<std::pair<int64_t, std::string>> counted;
  counted.reserve(info.edges_by_type.size());
  for (const auto& [type, count] : info.edges_by_type) {
    counted.emplace_back(-count, TypeName(info, Scope::kEdge, type));
  }
  std::ranges::sort(counted);
  std::vector<std::string> names;
  names.reserve(counted.size());
  for (const auto& [count, name] : counted) names.push_back(name);
  return names;
}

bool AreTimed(const Graph& graph, const FittedSeeds& seeds, const EncoderOptions& options) {
  if (options.for_edges) return !seeds.times.empty();
  return options.time_aware && HasNodeTimes(graph.info()) &&
         std::ranges::count(NodeTimes(graph, seeds.nodes), kAlways) < std::ssize(seeds.nodes);
}

EdgePlan PlanEdges(const Graph& graph, const FittedSeeds& seeds, const EncoderOptions& options) {
  const GraphInfo& info = graph.info();
  const bool timed = AreTimed(graph, seeds, options);
  const std::optional<FeatureInfo> label = options.for_edges.value_or(EdgeExamples()).label;
  const bool symmetric = info.edges == 0 || Engine::Of(graph).content().symmetric.value_or(false);
  return {.relations = RelationsByCount(info),
          .reverses = options.both_directions && !symmetric,
          .directed = options.both_directions && options.directions_apart && !symmetric,
          .timed = timed,
          .weights = info.weighted,
          .ages = timed || (options.time_aware && info.temporal),
          .columns = options.edge_columns && !info.edge_features.empty(),
          .for_edges = options.for_edges.has_value(),
          .labels = label.has_value(),
          .classes = label.value_or(FeatureInfo()).classes};
}

// All of a small graph. Otherwise what training will see, which with times holds nothing of the
// future.
Blocks SampleToFit(const GraphReader& reader, const FittedSeeds& seeds) {
  const Graph& graph = reader.graph();
  if (!reader.plan().timed && graph.info().nodes <= kMostFittedRows) {
    return reader.Sample(graph.Nodes(), {kFittedFanout}, {});
  }
  return reader.Sample(seeds.nodes, {kFittedFanout, kFittedFanout / 2}, {}, {.times = seeds.times});
}

double GeometricMeanDegree(const Items& nodes) {
  double sum = 0;
  double connected = 0;
  for (const double logarithm : nodes.measures.at(kDegreeMeasure)) {
    sum += logarithm;
    if (logarithm > 0) ++connected;
  }
  return connected == 0 ? 1 : std::expm1(sum / connected);
}

std::vector<std::string> SomeEmbeddedNodes(const TableEncoder& table, const Items& sample) {
  constexpr size_t kMostKept = 32;
  std::vector<std::string> types;
  for (const ColumnPlan& plan : table.plans()) {
    if (plan.encoding == Encoding::kEmbedding) types.push_back(plan.feature.name);
  }
  std::map<NodeId, double> degrees;
  for (int64_t row = 0; !types.empty() && row < sample.size(); ++row) {
    const std::string type = TypeName(sample.graph.info(), Scope::kNode, sample.types[row]);
    if (std::ranges::count(types, type) == 0) continue;
    degrees[sample.nodes[row]] = sample.measures.at(kDegreeMeasure)[row];
  }
  Array<NodeId> nodes;
  for (const auto& [node, degree] : degrees) nodes.push_back(node);
  std::ranges::stable_sort(nodes, std::greater(), [&](NodeId node) { return degrees[node]; });
  nodes.resize(std::min(nodes.size(), kMostKept));
  return sample.graph.Names(nodes);
}

}  // namespace

GraphEncoding GraphEncoding::Fit(const Graph& graph, const EncoderOptions& options) {
  const GraphInfo& info = graph.info();
  const FittedSeeds seeds = SpreadSeeds(graph, options);
  GraphEncoding encoding(GraphReader(graph, PlanEdges(graph, seeds, options), options.hidden));
  const GraphReader& reader = encoding.reader;

  const Blocks blocks = SampleToFit(reader, seeds);
  const Items nodes = reader.NodesOf(blocks, /*with_edges=*/true).Thinned(kMostFittedRows);
  encoding.nodes = FitNodeTable(nodes, options);
  encoding.edges =
      FitEdgeTable(reader.EdgesOf(blocks, blocks.blocks[0]).Thinned(kMostFittedRows), options);
  if (reader.plan().labels) encoding.links = FitLinkTable(reader.ItemsOf(seeds.links), options);
  for (const auto& [type, count] : info.nodes_by_type) {
    encoding.node_types.push_back(TypeName(info, Scope::kNode, type));
  }
  encoding.embedded_nodes = SomeEmbeddedNodes(encoding.nodes, nodes);
  encoding.FinishShape();
  encoding.Measure(nodes);
  return encoding;
}

void GraphEncoding::Measure(const Items& sample) {
  constexpr int64_t kRowsMeasured = 4096;
  constexpr double kSparseBelow = 0.12;  // A stored value costs about 8 dense ones.
  const Items some = sample.Thinned(kRowsMeasured);
  RowWriter writer(some.size(), shape.node_width, /*sparse=*/true);
  nodes.Encode(some, writer);
  const auto width = static_cast<double>(shape.node_width);
  const double stored =
      static_cast<double>(writer.stored_values()) / static_cast<double>(some.size());
  shape.values_a_node = stored < kSparseBelow * width ? stored : width;
  shape.degree = GeometricMeanDegree(sample);
}

void GraphEncoding::FinishShape() {
  shape.node_width = nodes.width();
  shape.narrow_width = nodes.narrow_width();
  shape.edge_width = kind_inputs() + edges.width();
  shape.link_width = links.width();
  shape.directed = reader.plan().directed;
  shape.timed = reader.plan().timed;
  shape.structural = std::ranges::any_of(
      nodes.plans(), [](const ColumnPlan& plan) { return plan.feature.scaling == "structural"; });
}

FittedEncoders GraphEncoding::Save() const {
  FittedEncoders fitted;
  const Json description = {{"nodes", nodes.Save("nodes_", fitted)},
                            {"edges", edges.Save("edges_", fitted)},
                            {"links", links.Save("links_", fitted)},
                            {"edge_plan", reader.plan()},
                            {"node_types", node_types},
                            {"embedded_nodes", embedded_nodes}};
  fitted.description = JsonText(description);
  fitted.tensors["shape"] = {shape.values_a_node, shape.degree};
  return fitted;
}

GraphEncoding GraphEncoding::Load(const Graph& graph, const FittedEncoders& fitted,
                                  std::span<const Link> hidden,
                                  const std::filesystem::path& cache) {
  const auto understand = [](const auto& read) {
    try {
      return read();
    } catch (const std::exception& error) {
      Fail(ErrorCode::kFailedPrecondition, "cannot understand the encoders: ", error.what());
    }
  };
  const Json json = understand([&] { return ParseJson(fitted.description); });
  GraphEncoding encoding(GraphReader(
      graph, understand([&] { return json.at("edge_plan").get<EdgePlan>(); }), hidden, cache));
  understand([&] {
    encoding.nodes = TableEncoder::Load(json.at("nodes"), "nodes_", fitted);
    encoding.edges = TableEncoder::Load(json.at("edges"), "edges_", fitted);
    encoding.links = TableEncoder::Load(json.value("links", Json::array()), "links_", fitted);
    encoding.node_types = json.at("node_types");
    encoding.embedded_nodes = json.at("embedded_nodes");
    StoredNumbers stored(fitted.tensors.at("shape"));
    encoding.shape.values_a_node = stored.Next();
    encoding.shape.degree = stored.Next();
  });
  encoding.FinishShape();
  encoding.RequireKnownNodes();
  return encoding;
}

void GraphEncoding::RequireKnownNodes() const {
  const Graph& graph = reader.graph();
  const GraphInfo& info = graph.info();
  for (const auto& [type, count] : info.nodes_by_type) {
    const std::string name = TypeName(info, Scope::kNode, type);
    const bool one_type = node_types.size() == 1 && info.nodes_by_type.size() == 1;
    if (one_type || std::ranges::count(node_types, name) > 0) continue;
    Fail(ErrorCode::kFailedPrecondition, "this graph has nodes of the type ", Quoted(name),
         ", and the model's graph had ", Printable(Join(node_types), 400),
         "; import it without those nodes, or train on it");
  }
  const int64_t found = std::ranges::count_if(
      embedded_nodes, [&](const std::string& name) { return FindNode(graph, name).has_value(); });
  if (4 * found >= std::ssize(embedded_nodes)) return;
  Fail(ErrorCode::kFailedPrecondition, "the model learned an embedding for each of some nodes, ",
       "such as ", Quoted(embedded_nodes[0]), ", and this graph lacks most of them; import the ",
       "old graph together with the new nodes, under the same ids, or train on this one");
}

}  // namespace gannet::internal
