#pragma once

#include <optional>

#include "datasets/import/context.h"
#include "datasets/import/staging/staged_table.h"
#include "graph_engine/build/node_order.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// The stored label, made of what a table gave: text, numbers, or a 0 or 1 for each class. Nothing
// if no node has one.
std::optional<FeatureSource> LabelsOf(const StagedTable& table, const StagedFeature& feature,
                                      const NodeOrder& nodes, const NodeRows& rows,
                                      const ImportContext& context);

}  // namespace gannet::internal
