#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "datasets/import/context.h"
#include "datasets/import/staging/staged_graph.h"
#include "graph_engine/build/node_order.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// What says which split a node is in.
struct SplitInputs {
  const StagedGraph& graph;
  const NodeOrder& nodes;
  const std::deque<NodeRows>& rows;  // One for each of the graph's node tables.
  const NodeRows& typed_rows;        // Those that have the nodes' types.
  const std::vector<std::string>& type_names;
  const FeatureSource* labels;  // May be null.
};

// The splits that the input or the options give, or else a seeded one that is stratified by class.
std::map<std::string, Spool> SplitsOf(const SplitInputs& inputs, const ImportContext& context);

}  // namespace gannet::internal
