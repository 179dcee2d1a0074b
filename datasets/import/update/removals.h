#pragma once

#include "datasets/import/context.h"
#include "datasets/import/update/base_graph.h"

namespace gannet::internal {

// What an update takes out of the old graph.
struct Removals {
  Removals(const BaseGraph& base, Scratch& scratch)
      : nodes(scratch, base.size()), edges(scratch, base.info().edges) {}

  Table<bool> nodes;  // By rank in the old graph. Their edges go with them.
  Table<bool> edges;  // By number.
  uint64_t node_count = 0;
  uint64_t edge_count = 0;
};

// From the tables of --remove-nodes and --remove-edges. A row that names nothing in the old graph
// is an error, unless the options say to drop rows for missing nodes.
Removals ReadRemovals(const BaseGraph& base, const ImportContext& context);

}  // namespace gannet::internal
