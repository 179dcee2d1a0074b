#pragma once

#include <string>
#include <vector>

#include "datasets/import/assemble/staged_items.h"

namespace gannet::internal {

// A model that is given a copy of the label scores perfectly and learns nothing. A column is a copy
// if the label fixes its value in every labelled row, and if chance or a real cause cannot explain
// that: its name refers to the label, or it is a code for the classes.
//
// Returns the names of those among the feature's columns. `label_name` is that of the label's
// column.
std::vector<std::string> CopiesOfLabel(const StagedItems& items, const StagedFeature& feature,
                                       const FeatureSource& labels, const std::string& label_name);

}  // namespace gannet::internal
