#pragma once

#include <optional>
#include <span>

#include "datasets/import/assemble/staged_items.h"
#include "datasets/import/context.h"

namespace gannet::internal {

// Whether a column that was taken for the label by its name alone has another word in nearly every
// row, as the names that Gephi displays have.
bool HoldsDisplayNames(const StagedItems& items, const StagedFeature& label);

// The stored label, made of what some tables gave: text, numbers, or a 0 or 1 for each class. Each
// table must have a label. Nothing if no node or edge has one. In an update, the words are read
// beside the classes of the old graph's label, `stored`.
std::optional<FeatureSource> LabelsOf(std::span<const StagedItems* const> tables,
                                      const ImportContext& context,
                                      const FeatureInfo* stored = nullptr);

}  // namespace gannet::internal
