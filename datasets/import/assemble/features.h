#pragma once

#include <cstdint>
#include <functional>

#include "datasets/import/staging/staged_table.h"
#include "datasets/import/summary.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// An item's packed values.
using PackedValues = std::function<const std::byte*(uint64_t item)>;

// A staged feature of `items` nodes or edges, in the storage that suits its values.
FeatureSource SourceOf(const StagedTable& table, const StagedFeature& feature, uint64_t items,
                       const PackedValues& packed, Summary& summary);

}  // namespace gannet::internal
