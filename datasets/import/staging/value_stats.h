#pragma once

#include <cstdint>
#include <vector>

#include "gannet/graph_builder.h"

namespace gannet::internal {

// What the values of one feature were like, which decides how it is stored.
struct ValueStats {
  // Throws as CheckValue does.
  void Add(const FeatureValue& value);
  void Add(const ValueStats& other);

  uint64_t values = 0;
  uint64_t nonzeros = 0;
  uint32_t dtypes = 0;  // A bit for each.
  bool timed = false;
  bool missing = false;  // Some number is NaN.
  // Past the last column. A sparse value may have several coordinates for each number.
  std::vector<int64_t> extents;
};

}  // namespace gannet::internal
