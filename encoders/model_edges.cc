#include "encoders/model_edges.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/files.h"
#include "base/temporary_folder.h"
#include "encoders/columns.h"
#include "encoders/hidden_edges.h"
#include "gannet/graph_builder.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/split_reader.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {
namespace {

constexpr const char* kOriginFeature = "origin";  // The stored edge's position in its row.

void CopyRows(const Graph& graph, const Array<NodeId>& nodes, EdgeRewriting rewriting,
              const HiddenEdges& hidden, GraphBuilder& builder) {
  const bool origins = !graph.info().edge_features.empty();
  const NeighborRows rows = graph.Neighbors(
      nodes, {}, {.weights = true, .types = true, .times = true, .positions = true});
  const Array<Time> source_times = rewriting.node_times ? NodeTimes(graph, nodes) : Array<Time>();
  const Array<Time> target_times =
      rewriting.node_times ? NodeTimes(graph, rows.targets) : Array<Time>();
  for (int64_t row = 0; row < rows.rows(); ++row) {
    builder.AddNode({.id = nodes[row]});
    for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
      if (hidden.Has(nodes[row], rows.targets[i], rows.created[i])) continue;
      const std::array origin{FeatureValue::Numbers(0, std::span(&rows.positions[i], 1))};
      NewEdge edge{.source = nodes[row],
                   .target = rows.targets[i],
                   .type = 2 * rows.types[i],
                   .weight = rows.weights[i],
                   .created = rows.created[i],
                   .removed = rows.removed[i],
                   .features = std::span(origin).first(origins ? 1 : 0)};
      if (rewriting.node_times && edge.created == kAlways) {
        edge.created = std::max(source_times[row], target_times[i]);
        if (edge.created >= edge.removed) continue;
      }
      builder.AddEdge(edge);
      if (!rewriting.reverses) continue;
      std::swap(edge.source, edge.target);
      ++edge.type;
      builder.AddEdge(edge);
    }
  }
}

void StoreEdges(const Graph& graph, EdgeRewriting rewriting, const std::filesystem::path& folder) {
  constexpr int64_t kNodesAtATime = 4096;
  constexpr int64_t kMemory = int64_t{512} << 20;
  const GraphInfo& info = graph.info();
  if (!info.edges_by_type.empty()) {
    RequireInRange("for a model's copy of the edges, an edge type",
                   info.edges_by_type.rbegin()->first, 0, kMaxTypeId / 2);
  }
  BuildOptions options{.force = true, .memory = kMemory};
  if (!info.edge_features.empty()) {
    options.edge_features = {{.name = kOriginFeature, .dtype = DType::kInt64}};
  }
  GraphBuilder builder(folder, options);
  const HiddenEdges hidden(rewriting.hidden);
  for (SplitReader reader(graph, kAllNodes, kNodesAtATime); reader.Next();) {
    CopyRows(graph, reader.nodes(), rewriting, hidden, builder);
  }
  builder.Finish();
}

// Leaves `newest`, and the one that was used last of the others.
void DropOldCopies(const std::filesystem::path& newest) {
  std::error_code ignored;  // Another process may be doing the same.
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> others;
  for (const auto& entry : std::filesystem::directory_iterator(newest.parent_path(), ignored)) {
    if (entry.path() == newest || TemporaryFolder::IsOne(entry.path())) continue;
    others.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(others, std::greater());
  for (size_t i = 1; i < others.size(); ++i) std::filesystem::remove_all(others[i].second, ignored);
}

Graph CopyOfEdges(const Graph& graph, EdgeRewriting rewriting, const std::filesystem::path& cache) {
  constexpr int64_t kFewestKeptEdges = 100'000;
  const OpenOptions options{.threads = Engine::Of(graph).limits().threads};
  if (cache.empty() || !rewriting.hidden.empty() || graph.info().edges < kFewestKeptEdges) {
    // The files are gone from the folder once they are mapped.
    const TemporaryFolder folder(std::filesystem::temp_directory_path());
    StoreEdges(graph, rewriting, folder.path() / "edges");
    return Graph::Open(folder.path() / "edges", options);
  }
  const std::filesystem::path copies = cache / "edges";
  const std::filesystem::path kept =
      copies / Text(graph.Fingerprint(), rewriting.reverses ? "-reversed" : "",
                    rewriting.node_times ? "-timed" : "");
  if (!Exists(kept / kManifestFile)) {
    MakeFolders(copies);
    std::filesystem::permissions(copies, std::filesystem::perms::owner_all);
    StoreEdges(graph, rewriting, kept);
    DropOldCopies(kept);
  }
  std::error_code ignored;
  std::filesystem::last_write_time(kept, std::filesystem::file_time_type::clock::now(), ignored);
  return Graph::Open(kept, options);
}

}  // namespace

bool HasNodeTimes(const GraphInfo& info) {
  const FeatureInfo* time = FeatureNamed(info.node_features, "time");
  return time != nullptr && HoldsTimes(*time);
}

Array<Time> NodeTimes(const Graph& graph, std::span<const NodeId> nodes) {
  return graph.NodeFeatures<Time>(nodes, "time");
}

ModelEdges::ModelEdges(const Graph& graph, EdgeRewriting rewriting,
                       const std::filesystem::path& cache)
    : copied_(rewriting.reverses || rewriting.node_times || !rewriting.hidden.empty()),
      edges_(copied_ ? CopyOfEdges(graph, rewriting, cache) : graph) {}

Array<EdgeId> ModelEdges::StoredEdges(Array<EdgeId> edges, std::span<const NodeId> targets,
                                      std::span<const TypeId> types) const {
  if (!copied_ || edges.empty()) return edges;
  Array<int64_t> origins(edges.size());
  edges_.ReadEdgeFeatures(edges, {{kOriginFeature, origins}});
  for (size_t i = 0; i < edges.size(); ++i) {
    edges[i] = {IsReversed(types[i]) ? targets[i] : edges[i].source, origins[i]};
  }
  return edges;
}

}  // namespace gannet::internal
