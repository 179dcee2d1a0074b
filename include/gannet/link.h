#pragma once

#include <cstdint>
#include <limits>

#include "gannet/types.h"

namespace gannet {

// An edge to learn from or to ask about. It need not be in the graph.
struct Link {
  NodeId source = 0;
  NodeId target = 0;
  Time time = kAlways;    // When it was created, if times count.
  int64_t position = -1;  // In the source's row, if the graph has it. Then the next two are set.
  TypeId type = 0;
  float weight = 1;
  double label = std::numeric_limits<double>::quiet_NaN();  // A class's place, or a number.
};

}  // namespace gannet
