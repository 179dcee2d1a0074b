#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph_engine/build/edge_sort.h"
#include "graph_engine/build/graph_folder.h"
#include "graph_engine/build/node_order.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// All that a stored graph is written from.
struct GraphParts {
  const NodeOrder& nodes;
  std::function<TypeId(Rank)> node_type;
  std::function<float(Rank)> node_weight;
  const SortedEdges& edges;
  const RowLog& edge_log;                    // That the edges were sorted from.
  std::vector<FeatureSource> node_features;  // By rank.
  std::vector<FeatureSource> edge_features;  // By handle.
  std::map<std::string, Spool> splits;       // Sealed, with ascending ranks.
  std::vector<std::string> node_type_names;
  std::vector<std::string> edge_type_names;
  std::vector<EdgeEnds> edge_type_ends;
  std::optional<bool> reversed;  // As in Manifest, like the next.
  std::string import_record;
  std::function<void()> before_publishing;  // Optional. It may throw.
};

// The ends of edges that were given with these, once the rules have been applied.
std::vector<EdgeEnds> EndsAfter(const EdgeRules& rules, std::vector<EdgeEnds> ends);

// The folder appears whole or not at all. Returns GraphInfo::edge_splits, which it counts on the
// way.
std::map<std::string, int64_t> WriteGraph(Scratch& scratch, GraphParts parts,
                                          const std::filesystem::path& folder, bool force);

}  // namespace gannet::internal
