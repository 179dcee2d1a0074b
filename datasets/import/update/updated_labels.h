#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>

#include "graph_engine/build/values.h"

namespace gannet::internal {

// False for the stored value that stands for no label.
bool IsLabel(const FeatureInfo& label, const FeatureValue& value);

// One label of the old one and of what an update gives, with the classes of both. `is_given` says
// which of the two an item has.
FeatureSource JoinLabels(const FeatureSource& old, const std::optional<FeatureSource>& given,
                         const std::function<bool(uint64_t item)>& is_given);

// Calls visit(item) for each node or edge of the new graph.
using ItemWalk = std::function<void(absl::FunctionRef<void(uint64_t)> visit)>;

// Without the classes that nothing has any more.
FeatureSource WithoutEmptyClasses(const FeatureSource& labels, const ItemWalk& walk);

}  // namespace gannet::internal
