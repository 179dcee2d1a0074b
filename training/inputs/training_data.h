#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "training/settings/config.h"

// What a run keeps of the graph that it was trained on, to know it again in another graph.
namespace gannet::internal {

// "both" if every edge has its reverse. Otherwise "reversed" if the edges were turned round when
// they were stored, "forward" if they were not, and "one-way" if that was not recorded. Empty if
// the graph has no edges, or its servers cannot tell.
std::string EdgeDirection(const Graph& graph);

bool HasEdge(const Graph& graph, NodeId source, NodeId target);

struct TrainingData {
  std::string fingerprint;
  std::vector<uint64_t> trained_nodes;  // The keys of those whose labels it saw, ascending.
  // Some edges that have no reverse, as the names of their source and target.
  std::vector<std::pair<std::string, std::string>> one_way_edges;
  // If the features are structural: the names of some nodes, and a row of features for each.
  std::vector<std::string> probe_nodes;
  std::vector<float> probe_features;
};

TrainingData DescribeTrainingData(const Graph& graph, const TrainConfig& config);

void WriteTrainingData(const TrainingData& data, const std::filesystem::path& folder);
// Nothing unless the folder has a description of the graph with this fingerprint.
std::optional<TrainingData> ReadTrainingData(const std::filesystem::path& folder,
                                             const std::string& fingerprint);

}  // namespace gannet::internal
