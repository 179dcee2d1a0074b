#include "training/inputs/training_data.h"

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/json.h"
#include "encoders/columns.h"
#include "encoders/items.h"
#include "gannet/loader.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/split_reader.h"
#include "graph_engine/store/format.h"
#include "training/run/run_folder.h"
#include "training/run/safetensors.h"
#include "training/tasks/labelled_nodes.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kProbes = 256;

std::vector<uint64_t> KeysOfLabelled(const Graph& graph, const TrainConfig& config) {
  std::vector<uint64_t> keys = config.earlier_nodes;
  ReadLabelled(graph, *config.task, config.train_split,
               [&](const Array<NodeId>& nodes, const at::Tensor&) {
                 std::ranges::copy(NodeKeys(graph, nodes), std::back_inserter(keys));
                 return true;
               });
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

Array<NodeId> SpreadOver(const Graph& graph, const std::string& split) {
  return graph.NodesAt(split, SpreadPositions(SplitSize(graph, split), kProbes));
}

std::vector<std::pair<std::string, std::string>> SomeOneWayEdges(const Graph& graph) {
  const Array<NodeId> sources = SpreadOver(graph, std::string(kAllNodes));
  const NeighborRows rows = graph.SampleNeighbors(sources, {.fanout = 1});
  std::vector<std::pair<std::string, std::string>> edges;
  for (int64_t row = 0; row < rows.rows(); ++row) {
    for (const NodeId target : rows.Row(row)) {
      if (HasEdge(graph, target, sources[row])) continue;
      const std::vector<std::string> ends = graph.Names(std::array{sources[row], target});
      edges.emplace_back(ends[0], ends[1]);
    }
  }
  return edges;
}

template <class T>
StoredTensor AsTensor(const char* dtype, const std::vector<T>& values) {
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  return {dtype, {std::ssize(values)}, std::string(bytes, bytes + values.size() * sizeof(T))};
}

}  // namespace

std::string EdgeDirection(const Graph& graph) {
  const Engine& engine = Engine::Of(graph);
  const std::optional<bool> symmetric = engine.content().symmetric;
  if (graph.info().edges == 0 || !symmetric) return "";
  if (*symmetric) return "both";
  const std::optional<bool> reversed = engine.manifest().reversed;
  if (!reversed) return "one-way";
  return *reversed ? "reversed" : "forward";
}

bool HasEdge(const Graph& graph, NodeId source, NodeId target) {
  const std::array nodes{source};
  const std::array edges{NodePair{source, target}};
  return graph.Degrees(nodes, {.excluded = edges}) != graph.Degrees(nodes);
}

TrainingData DescribeTrainingData(const Graph& graph, const TrainConfig& config) {
  TrainingData data{graph.Fingerprint(), KeysOfLabelled(graph, config)};
  if (EdgeDirection(graph) != "both") data.one_way_edges = SomeOneWayEdges(graph);
  if (config.features.scaling == "structural") {
    const Array<NodeId> nodes = SpreadOver(graph, config.train_split);
    const Array<float> rows = graph.NodeFeatures(nodes, config.features.name);
    data.probe_nodes = graph.Names(nodes);
    data.probe_features.assign(rows.begin(), rows.end());
  }
  return data;
}

void WriteTrainingData(const TrainingData& data, const fs::path& folder) {
  const Json json = {{"version", 1},
                     {"fingerprint", data.fingerprint},
                     {"one_way_edges", data.one_way_edges},
                     {"probe_nodes", data.probe_nodes}};
  WriteSafetensors({{{"trained_nodes", AsTensor("I64", data.trained_nodes)},
                     {"probe_features", AsTensor("F32", data.probe_features)}},
                    {{kRunKey, JsonText(json)}}},
                   folder / kTrainingDataFile, folder / kCheckpointFile);
}

std::optional<TrainingData> ReadTrainingData(const fs::path& folder,
                                             const std::string& fingerprint) {
  const fs::path file = folder / kTrainingDataFile;
  if (!Exists(file)) return std::nullopt;
  const Safetensors content = ReadSafetensors(file);
  try {
    const Json json = ParseJson(content.metadata.at(kRunKey));
    Require(json.at("version") == 1, "a newer Gannet wrote it; upgrade");
    if (json.at("fingerprint") != fingerprint) return std::nullopt;
    return TrainingData{fingerprint, AsVector<uint64_t>(content.tensors.at("trained_nodes")),
                        json.at("one_way_edges"), json.at("probe_nodes"),
                        AsVector<float>(content.tensors.at("probe_features"))};
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot understand ", file, ": ", error.what());
  }
}

}  // namespace gannet::internal
