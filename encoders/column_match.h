#pragma once

#include <cstdint>
#include <vector>

#include "gannet/graph_info.h"

namespace gannet::internal {

// Where in a row of `given` each number of a row of `wanted` is, by the names of their columns.
// Further columns are left out, and a missing one is kFailedPrecondition. Empty where the rows can
// be taken as they are: the columns are the same, or one side has no names.
std::vector<int64_t> MatchColumns(const char* what, const FeatureInfo& given,
                                  const FeatureInfo& wanted);

}  // namespace gannet::internal
