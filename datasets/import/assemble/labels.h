#pragma once

#include <map>
#include <optional>
#include <string>

#include "datasets/import/assemble/features.h"
#include "graph_engine/build/node_order.h"

namespace gannet::internal {

// The stored label, made of what a table gave: text, numbers, or a 0 or 1 for each class. Nothing
// if no node has one.
std::optional<FeatureSource> LabelsOf(const StagedTable& table, const Staged& feature,
                                      const NodeOrder& nodes, const NodeRows& rows, Intake& intake);

// The splits that the input or the options give, or else a seeded one that is stratified by class.
// `rows` has one entry for each of the intake's node tables.
std::map<std::string, Spool> SplitsOf(const NodeOrder& nodes, const std::deque<NodeRows>& rows,
                                      const NodeRows& typed_rows,
                                      const std::vector<std::string>& type_names,
                                      const FeatureSource* labels, Intake& intake);

}  // namespace gannet::internal
