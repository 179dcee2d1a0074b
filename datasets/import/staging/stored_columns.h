#pragma once

#include <string>

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// Whether a table of this node type or relation may have the feature. Without one it is true of all
// that belong to no type.
bool IsFeatureOf(const FeatureInfo& feature, const std::string& owner);

// For an update: tells `earlier` what the old graph has settled about the table. `prefix` starts
// the names of the table's nodes or sources.
void AddStoredGraph(const Graph& stored, const TableRequest& request, const std::string& prefix,
                    EarlierTables& earlier);

}  // namespace gannet::internal
