#include "datasets/import/staging/staged_table.h"

#include <algorithm>

#include "base/fail.h"
#include "graph_engine/schema.h"

namespace gannet::internal {

int StagedTable::Add(StagedFeature feature) {
  feature.number = first_number + static_cast<int>(features.size());
  RequireInRange("the number of features", feature.number + 1, 0, kMaxFeatures);
  features.push_back(std::move(feature));
  return features.back().number;
}

bool StagedTable::Has(FeatureUse use) const {
  return std::ranges::count(features, use, &StagedFeature::use) > 0;
}

}  // namespace gannet::internal
