#pragma once

#include <algorithm>
#include <initializer_list>

#include "ops/cuda/parts.cuh"

// What the kernels of attention share.
namespace gannet::internal::cuda {

__device__ inline float Slope(const AttentionParams& p, float raw) {
  return raw > 0 ? 1 : p.negative_slope;
}

// Never contracted with what follows, so that both passes round a score alike.
__device__ inline float Score(const AttentionParams& p, float raw) {
  return __fmul_rn(raw, Slope(p, raw));
}

// 4 if the width and the addresses allow it, and otherwise 1. A view may start anywhere.
inline int FloatsALoad(const AttentionParams& p, std::initializer_list<const float*> arrays) {
  const auto aligned = [](const float* array) {
    return reinterpret_cast<uintptr_t>(array) % sizeof(Floats<4>) == 0;
  };
  return p.width % 4 == 0 && std::all_of(arrays.begin(), arrays.end(), aligned) ? 4 : 1;
}

}  // namespace gannet::internal::cuda
