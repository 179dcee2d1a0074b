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

const StagedFeature* StagedTable::Find(FeatureUse use) const {
  const auto found = std::ranges::find(features, use, &StagedFeature::use);
  return found != features.end() ? &*found : nullptr;
}

ValueStats StagedTable::StatsOf(const StagedFeature& feature) const {
  return feature.number < std::ssize(stats) ? stats[feature.number] : ValueStats();
}

}  // namespace gannet::internal
