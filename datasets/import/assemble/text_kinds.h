#pragma once

#include "datasets/import/assemble/staged_items.h"

namespace gannet::internal {

// Finds from all its values whether a column of text holds categories, sets of them, identifiers or
// free text. Sets the kind of the one column of `info`, and withholds identifiers.
void SettleKindOfText(const StagedItems& items, const StagedFeature& feature, FeatureInfo& info);

}  // namespace gannet::internal
