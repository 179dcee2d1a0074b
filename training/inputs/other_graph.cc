#include "training/inputs/other_graph.h"

#include <array>

#include "base/fail.h"
#include "graph_engine/query/find_node.h"

namespace gannet::internal {
namespace {

// Whether the run's edges point the other way in this graph. Nothing if it has too few of them.
std::optional<bool> EdgesAreTurned(const Graph& graph, const TrainingData& data) {
  int pairs = 0;
  int same = 0;
  int turned = 0;
  for (const auto& [source_name, target_name] : data.one_way_edges) {
    const std::optional<NodeId> source = FindNode(graph, source_name);
    const std::optional<NodeId> target = FindNode(graph, target_name);
    if (!source || !target) continue;
    ++pairs;
    if (HasEdge(graph, *source, *target)) {
      ++same;
    } else if (HasEdge(graph, *target, *source)) {
      ++turned;
    }
  }
  if (2 * same > pairs) return false;
  if (2 * turned > pairs) return true;
  return std::nullopt;
}

// Whether most of the probe nodes are in this graph, with features that are much closer to their
// old ones than those are to their mean.
bool StructureIsKept(const Graph& graph, const FeatureInfo& features, const TrainingData& data) {
  const size_t width = features.width;
  const size_t probes = data.probe_nodes.size();
  if (data.probe_features.size() != probes * width) return false;
  std::vector<double> means(width);
  for (size_t i = 0; i < probes * width; ++i) {
    means[i % width] += data.probe_features[i] / static_cast<double>(probes);
  }
  size_t found = 0;
  double drift = 0;
  double spread = 0;
  for (size_t probe = 0; probe < probes; ++probe) {
    const std::optional<NodeId> node = FindNode(graph, data.probe_nodes[probe]);
    if (!node) continue;
    ++found;
    const Array<float> row = graph.NodeFeatures(std::array{*node}, features.name);
    for (size_t column = 0; column < width; ++column) {
      const double old = data.probe_features[probe * width + column];
      drift += (row[column] - old) * (row[column] - old);
      spread += (old - means[column]) * (old - means[column]);
    }
  }
  return 2 * found > probes && drift <= spread / 2;
}

}  // namespace

void CheckDirection(const Graph& graph, const std::string& trained,
                    const std::optional<TrainingData>& data) {
  const std::string given = EdgeDirection(graph);
  if (trained.empty() || given.empty() || (trained == "both" && given == "both")) return;
  if (trained == "both") {
    Fail(ErrorCode::kFailedPrecondition, "the model was trained on an undirected graph, and this ",
         "graph has edges without a reverse; import it with --undirected");
  }
  if (given == "both") {
    Fail(ErrorCode::kFailedPrecondition, "the model was trained on a directed graph, and in this ",
         "graph every edge has a reverse; import it without --undirected, or train on it");
  }
  const bool other_flag = trained != given && trained != "one-way" && given != "one-way";
  const std::optional<bool> turned = data ? EdgesAreTurned(graph, *data) : std::nullopt;
  if (turned.value_or(other_flag)) {
    Fail(ErrorCode::kFailedPrecondition, "this graph's edges point the other way than those that ",
         "the model was trained on; import it ", given == "reversed" ? "without" : "with",
         " --reverse");
  }
}

void CheckOtherGraph(const Graph& graph, const TrainConfig& config,
                     const std::optional<TrainingData>& data) {
  CheckDirection(graph, config.edge_direction, data);
  if (config.features.scaling != "structural") return;
  if (data && StructureIsKept(graph, config.features, *data)) return;
  Fail(ErrorCode::kFailedPrecondition,
       "the model's inputs are structural features, which follow from the ids and edges of the ",
       "graph that it was trained on, and ",
       data ? "this graph's are those of other nodes or edges"
            : "the run has no record of that graph to compare this one with",
       "; import the old graph together with the new nodes, under the same ids, or train on this "
       "one");
}

}  // namespace gannet::internal
