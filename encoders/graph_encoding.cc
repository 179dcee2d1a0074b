#include "encoders/graph_encoding.h"

#include <algorithm>
#include <cmath>

#include "base/quoted.h"
#include "encoders/column_plans.h"
#include "encoders/columns.h"
#include "graph_engine/query/engine.h"

namespace gannet::internal {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EdgePlan, relations, reverses, directed, timed, weights, ages,
                                   columns)

namespace {

constexpr int64_t kMostFittedRows = 200'000;
constexpr int64_t kMostFittedSeeds = 20'000;
constexpr int64_t kFittedFanout = 10;

Array<NodeId> SpreadNodes(const Graph& graph, const std::string& split, int64_t most) {
  return graph.NodesAt(split, SpreadPositions(FindListing(graph.info(), split).size, most));
}

std::vector<std::string> RelationsByCount(const GraphInfo& info) {
  std::vector<std::pair<int64_t, std::string>> counted;
  for (const auto& [type, count] : info.edges_by_type) {
    counted.emplace_back(-count, TypeName(info, Scope::kEdge, type));
  }
  std::ranges::sort(counted);
  std::vector<std::string> names;
  names.reserve(counted.size());
  for (const auto& [count, name] : counted) names.push_back(name);
  return names;
}

EdgePlan PlanEdges(const Graph& graph, const Array<NodeId>& seeds, const EncoderOptions& options) {
  const GraphInfo& info = graph.info();
  const bool timed = options.time_aware && HasNodeTimes(info) &&
                     std::ranges::count(NodeTimes(graph, seeds), kAlways) < std::ssize(seeds);
  const bool symmetric = info.edges == 0 || Engine::Of(graph).content().symmetric.value_or(false);
  return {.relations = RelationsByCount(info),
          .reverses = options.both_directions && !symmetric,
          .directed = options.both_directions && options.directions_apart && !symmetric,
          .timed = timed,
          .weights = info.weighted,
          .ages = timed || (options.time_aware && info.temporal),
          .columns = options.edge_columns && !info.edge_features.empty()};
}

// All of a small graph. Otherwise what training will see, which with times holds nothing of the
// future.
Blocks SampleToFit(const GraphReader& reader, const Array<NodeId>& seeds) {
  const Graph& graph = reader.graph();
  if (!reader.plan().timed && graph.info().nodes <= kMostFittedRows) {
    return reader.Sample(graph.Nodes(), {kFittedFanout}, {});
  }
  return reader.Sample(seeds, {kFittedFanout, kFittedFanout / 2}, {});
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
  const std::string split = info.splits.empty() ? std::string(kAllNodes) : options.split;
  const Array<NodeId> seeds = SpreadNodes(graph, split, kMostFittedSeeds);
  Require(!seeds.empty(), "split \"", split, "\" has no node to fit the encoders to");
  GraphEncoding encoding(GraphReader(graph, PlanEdges(graph, seeds, options)));
  const GraphReader& reader = encoding.reader;

  const Blocks blocks = SampleToFit(reader, seeds);
  const Items nodes = reader.NodesOf(blocks, /*with_edges=*/true).Thinned(kMostFittedRows);
  encoding.nodes = FitNodeTable(nodes, options);
  encoding.edges =
      FitEdgeTable(reader.EdgesOf(blocks, blocks.blocks[0]).Thinned(kMostFittedRows), options);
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
  shape.directed = reader.plan().directed;
  shape.timed = reader.plan().timed;
  shape.structural = std::ranges::any_of(
      nodes.plans(), [](const ColumnPlan& plan) { return plan.feature.scaling == "structural"; });
}

FittedEncoders GraphEncoding::Save() const {
  FittedEncoders fitted;
  const Json description = {{"nodes", nodes.Save("nodes_", fitted)},
                            {"edges", edges.Save("edges_", fitted)},
                            {"edge_plan", reader.plan()},
                            {"node_types", node_types},
                            {"embedded_nodes", embedded_nodes}};
  fitted.description = JsonText(description);
  fitted.tensors["shape"] = {shape.values_a_node, shape.degree};
  return fitted;
}

GraphEncoding GraphEncoding::Load(const Graph& graph, const FittedEncoders& fitted) {
  const auto understand = [](const auto& read) {
    try {
      return read();
    } catch (const std::exception& error) {
      Fail(ErrorCode::kFailedPrecondition, "cannot understand the encoders: ", error.what());
    }
  };
  const Json json = understand([&] { return ParseJson(fitted.description); });
  GraphEncoding encoding(
      GraphReader(graph, understand([&] { return json.at("edge_plan").get<EdgePlan>(); })));
  understand([&] {
    encoding.nodes = TableEncoder::Load(json.at("nodes"), "nodes_", fitted);
    encoding.edges = TableEncoder::Load(json.at("edges"), "edges_", fitted);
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
