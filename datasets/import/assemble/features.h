#pragma once

#include "datasets/import/assemble/staged_items.h"
#include "datasets/import/summary.h"

namespace gannet::internal {

// A staged feature, in the storage that suits its values.
FeatureSource SourceOf(const StagedItems& items, const StagedFeature& feature, Summary& summary);

}  // namespace gannet::internal
