#include <chrono>
#include <deque>
#include <variant>

#include "base/json.h"
#include "graph_engine/schema_json.h"
#include "python/src/convert.h"

namespace gannet::python {
namespace {

using Path = std::filesystem::path;
using Ids = Input<int64_t>;
// Whether to give weights, types, times and positions.
using Columns = std::tuple<bool, bool, bool, bool>;

Graph Connect(const std::vector<std::string>& addresses, const py::kwargs& given) {
  const ConnectOptions options{
      .timeout = std::chrono::milliseconds(given["timeout_ms"].cast<int64_t>()),
      .log = ToLog(given["quiet"].cast<bool>()),
      .cache_bytes = given["cache_bytes"].cast<int64_t>(),
      .tls = given["tls"].cast<bool>(),
      .tls_ca = given["tls_ca"].cast<Path>(),
      .tls_cert = given["tls_cert"].cast<Path>(),
      .tls_key = given["tls_key"].cast<Path>(),
      .token_file = given["token_file"].cast<Path>(),
      .insecure = given["insecure"].cast<bool>()};
  return Released([&] { return Graph::Connect(addresses, options); });
}

template <class Query>
py::array Answer(const Query& query) {
  auto result = Released(query);
  return Own(result);
}

template <class Query>
py::dict Rows(const Columns& wanted, const Query& query) {
  const auto columns = std::make_from_tuple<EdgeColumns>(wanted);
  NeighborRows rows = Released([&] { return query(columns); });
  return py::dict("offsets"_a = Own(rows.offsets), "targets"_a = Own(rows.targets),
                  "weights"_a = OwnIf(columns.weights, rows.weights),
                  "types"_a = OwnIf(columns.types, rows.types),
                  "created"_a = OwnIf(columns.times, rows.created),
                  "removed"_a = OwnIf(columns.times, rows.removed),
                  "positions"_a = OwnIf(columns.positions, rows.positions));
}

// A feature, the name of a dtype, and for dense rows their memory. Strings have neither.
using Read = std::tuple<FeatureKey, std::optional<std::string>, std::optional<py::array>>;

py::list ReadFeatures(const Graph& graph, bool of_edges, const Ids& ids, std::vector<Read> wanted,
                      const Ids& times) {
  std::deque<std::variant<py::array, SparseRows, std::vector<std::string>>> results;
  std::vector<FeatureRead> reads;
  for (auto& [feature, dtype, dense] : wanted) {
    if (!dtype) {
      reads.push_back({feature, &std::get<2>(results.emplace_back(std::in_place_index<2>))});
    } else if (!dense) {
      reads.push_back({feature, &std::get<1>(results.emplace_back(SparseRows{ToDType(*dtype)}))});
    } else {
      const std::span bytes(static_cast<std::byte*>(dense->mutable_data()), dense->nbytes());
      reads.push_back({feature, DenseBuffer(ToDType(*dtype), bytes)});
      results.emplace_back(*dense);
    }
  }
  Released([&] {
    of_edges ? graph.ReadEdgeFeatures(View<EdgeId>(ids), reads, View<Time>(times))
             : graph.ReadNodeFeatures(View<NodeId>(ids), reads, View<Time>(times));
  });
  py::list list;
  for (auto& result : results) {
    if (const auto* dense = std::get_if<0>(&result)) list.append(*dense);
    if (auto* sparse = std::get_if<1>(&result)) list.append(ToPython(*sparse));
    if (const auto* strings = std::get_if<2>(&result)) list.append(ToPython(*strings));
  }
  return list;
}

void BindNodes(py::class_<Graph>& type) {
  type.def("nodes", [](const Graph& graph, const std::string& split) {
    return Answer([&] { return graph.Nodes(split); });
  });
  type.def("nodes_at", [](const Graph& graph, const std::string& split, const Ids& positions) {
    return Answer([&] { return graph.NodesAt(split, View<int64_t>(positions)); });
  });
  type.def("names", [](const Graph& graph, const Ids& nodes) {
    return ToPython(Released([&] { return graph.Names(View<NodeId>(nodes)); }));
  });
  type.def("ids", [](const Graph& graph, const std::vector<std::string>& names) {
    return Answer([&] { return graph.Ids(names); });
  });
  type.def("node_types", [](const Graph& graph, const Ids& nodes) {
    return Answer([&] { return graph.NodeTypes(View<NodeId>(nodes)); });
  });
  type.def("node_weights", [](const Graph& graph, const Ids& nodes) {
    return Answer([&] { return graph.NodeWeights(View<NodeId>(nodes)); });
  });
}

void BindNeighbors(py::class_<Graph>& type) {
  type.def("degrees", [](const Graph& graph, const Ids& nodes, const Filter& filter) {
    return Answer([&] { return graph.Degrees(View<NodeId>(nodes), ToFilter(filter)); });
  });
  type.def("neighbors",
           [](const Graph& graph, const Ids& nodes, const Filter& filter, const Columns& wanted) {
             return Rows(wanted, [&](const EdgeColumns& columns) {
               return graph.Neighbors(View<NodeId>(nodes), ToFilter(filter), columns);
             });
           });
  type.def("sample_neighbors",
           [](const Graph& graph, const Ids& nodes, int64_t fanout, const std::string& strategy,
              const Key& key, const Filter& filter, const Columns& wanted, const PageRank& rank) {
             return Rows(wanted, [&](const EdgeColumns& columns) {
               return graph.SampleNeighbors(View<NodeId>(nodes), {fanout,
                                                                  ToStrategy(strategy),
                                                                  ToKey(key),
                                                                  ToFilter(filter),
                                                                  columns,
                                                                  {rank.first, rank.second}});
             });
           });
  type.def("random_walks", [](const Graph& graph, const Ids& starts, int64_t length, double p,
                              double q, const Key& key, const Filter& filter) {
    Walks walks = Released([&] {
      return graph.RandomWalks(View<NodeId>(starts), {length, p, q, ToKey(key), ToFilter(filter)});
    });
    return py::dict("offsets"_a = Own(walks.offsets), "nodes"_a = Own(walks.nodes));
  });
}

void BindDraws(py::class_<Graph>& type) {
  type.def("sample_nodes", [](const Graph& graph, int64_t count, const std::string& strategy,
                              const TypeKeys& types, const Key& key) {
    return Answer(
        [&] { return graph.SampleNodes({count, ToStrategy(strategy), types, ToKey(key)}); });
  });
  type.def("sample_edges", [](const Graph& graph, int64_t count, const std::string& strategy,
                              const TypeKeys& types, const Key& key) {
    DrawnEdges edges = Released(
        [&] { return graph.SampleEdges({count, ToStrategy(strategy), types, ToKey(key)}); });
    return py::dict("ids"_a = OwnAs<int64_t>(edges.ids).attr("reshape")(-1, 2),
                    "targets"_a = Own(edges.targets), "types"_a = Own(edges.types));
  });
}

}  // namespace

void BindGraph(py::module_& module) {
  py::class_<Graph> type(module, "Graph");
  module.def("open_graph", [](const Path& folder, int threads) {
    return Released([&] { return Graph::Open(folder, {threads}); });
  });
  module.def("connect", &Connect);
  type.def("info",
           [](const Graph& graph) { return internal::JsonText(internal::InfoJson(graph.info())); });
  type.def("fingerprint", &Graph::Fingerprint, py::call_guard<py::gil_scoped_release>());
  type.def("feature_number", [](const Graph& graph, bool of_edges, const FeatureKey& key) {
    const FeatureInfo& found = of_edges ? graph.EdgeFeatureInfo(key) : graph.NodeFeatureInfo(key);
    return &found - (of_edges ? graph.info().edge_features : graph.info().node_features).data();
  });
  type.def("node_type", &Graph::NodeType);
  type.def("edge_type", &Graph::EdgeType);
  type.def("cache_stats", [](const Graph& graph) {
    const CacheStats stats = graph.cache_stats();
    return std::tuple(stats.hits, stats.misses, stats.bytes);
  });
  type.def("read_features", &ReadFeatures);
  BindNodes(type);
  BindNeighbors(type);
  BindDraws(type);
}

}  // namespace gannet::python
