#pragma once

#include <cmath>
#include <span>

#include "gannet/features.h"

namespace gannet::internal {

// Puts `value` in the place of each NaN, which is how a missing number is stored.
inline void FillMissing(std::span<float> numbers, float value) {
  for (float& number : numbers) number = std::isnan(number) ? value : number;
}

// The same for sparse rows of floats. An entry stays one, also if it becomes 0.
inline void FillMissing(SparseRows& rows, float value) {
  FillMissing({reinterpret_cast<float*>(rows.bytes.data()), rows.Values<float>().size()}, value);
}

}  // namespace gannet::internal
