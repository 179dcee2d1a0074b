#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "datasets/import/summary.h"

namespace gannet::internal {

// Names are compared byte for byte. This notes the first two that differ only in case, in width, in
// the way an accent is encoded or in a final point, since they are often one thing spelt twice.
// `plural` says what they name.
void NoteSimilarNames(const char* plural, uint64_t count,
                      const std::function<std::string_view(uint64_t)>& name, Summary& summary);

}  // namespace gannet::internal
