#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gannet/edge_set.h"
#include "training/edges/node_table.h"

namespace gannet::internal {

inline constexpr const char* kOtherLinks = "other";

// The edges of an EdgeSet, read from the graph and divided.
struct LinkLists {
  LinkLists(const Graph& graph, const NodeTable& nodes, const EdgeSetOptions& options);

  std::map<std::string, std::vector<Link>> by_split;
  std::vector<Link> hidden;  // As EncoderOptions takes them.
  EdgeSplit split = EdgeSplit::kDefault;
  TypeList relations;
  std::set<std::pair<TypeId, TypeId>> ends;  // The types of node that links join.
  bool symmetric = false;
  bool timed = false;  // Otherwise no link has a time.
};

}  // namespace gannet::internal
