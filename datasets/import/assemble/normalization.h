#pragma once

#include <cstdint>

#include "datasets/import/options.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// The node feature as --normalize asks for it.
FeatureSource Normalized(FeatureSource source, Normalize how, uint64_t nodes);

// Values as the user gave them, under the scaling that their info describes.
FeatureSource ScaledAsStored(const FeatureSource& source);

}  // namespace gannet::internal
