#pragma once

#include <functional>
#include <vector>

#include "datasets/import/assemble/staged_items.h"
#include "datasets/import/context.h"
#include "graph_engine/schema.h"

namespace gannet::internal {

// Gives a table's input its last touches, such as scaling.
using InputFinisher = std::function<FeatureSource(const StagedItems& items, FeatureSource input)>;

// The features of all tables of nodes, or of all tables of edges. Each table has its own inputs and
// other columns, and they share one label, one time for nodes and one split for edges. Throws
// ReadAgain if a column of numbers turns out to repeat the label.
std::vector<FeatureSource> FeaturesOfTables(const std::vector<StagedItems>& tables, Scope scope,
                                            const InputFinisher& finish,
                                            const ImportContext& context);

// The edge feature "split", of tables that all have a split.
FeatureSource EdgeSplits(const std::vector<const StagedItems*>& tables);

// Null if there is none.
const FeatureSource* FindSource(const std::vector<FeatureSource>& sources, std::string_view name);

}  // namespace gannet::internal
