#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cstdint>

#include "base/fail.h"
#include "ops/cuda/kernels.h"

// What the kernels share. They use only what tests/nn/cuda/emulator.h also defines.
namespace gannet::internal::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xffffffff;
inline constexpr int kBlock = 128;

// Starts at least `threads` threads, in whole warps.
template <class... Parameters, class... Arguments>
void Launch(const char* name, void (*kernel)(Parameters...), int64_t threads,
            const Arguments&... arguments) {
  const int64_t blocks = (threads + kBlock - 1) / kBlock;
  if (blocks == 0) return;
  if (blocks > INT32_MAX) {
    Fail(ErrorCode::kResourceExhausted, "the CUDA kernel ", name, " would need ", threads,
         " threads, more than a grid holds; use a smaller batch");
  }
  cudaLaunchConfig_t config{};
  config.gridDim.x = static_cast<unsigned>(blocks);
  config.gridDim.y = config.gridDim.z = 1;
  config.blockDim.x = kBlock;
  config.blockDim.y = config.blockDim.z = 1;
  config.stream = CurrentStream();
  const cudaError_t error = cudaLaunchKernelEx(&config, kernel, arguments...);
  if (error != cudaSuccess) {
    Fail(ErrorCode::kInternal, "the CUDA kernel ", name,
         " could not be launched: ", cudaGetErrorString(error));
  }
}

// A thread's place when each item has `lanes` threads. Items follow each other without gaps, so
// narrow ones share a warp and fill it.
struct Place {
  __device__ explicit Place(int64_t lanes) {
    const int64_t thread = int64_t{blockIdx.x} * kBlock + threadIdx.x;
    item = thread / lanes;
    lane = thread - item * lanes;
  }

  int64_t item;
  int64_t lane;
};

// kCount floats that move in one instruction.
template <int kCount>
struct alignas(kCount * sizeof(float)) Floats {
  __device__ static Floats Load(const float* from) {
    return *reinterpret_cast<const Floats*>(from);
  }
  __device__ void Store(float* to) const { *reinterpret_cast<Floats*>(to) = *this; }

  __device__ Floats OrZeros(bool keep) const {
    Floats kept;
#pragma unroll
    for (int i = 0; i < kCount; ++i) kept.at[i] = keep ? at[i] : 0;
    return kept;
  }

  __device__ void Scale(float factor) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at[i] *= factor;
  }

  __device__ void Add(float factor, const Floats& other) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at[i] = fmaf(factor, other.at[i], at[i]);
  }

  __device__ float Dot(const Floats& other) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) sum = fmaf(at[i], other.at[i], sum);
    return sum;
  }

  float at[kCount];
};

// Its lanes still read whole sectors of memory together, and it has few shuffles to make.
inline constexpr int kSmallTeam = 8;

// The size of a team that shares so many loads.
inline int TeamFor(int64_t loads, int most) {
  return static_cast<int>(std::bit_ceil(std::min<uint64_t>(loads, most)));
}

// Gives each lane the sum over its team: `team` neighbouring lanes, a power of two up to a warp.
// The whole warp must call it.
__device__ inline float TeamSum(float value, int team) {
  for (int distance = team / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kWholeWarp, value, distance);
  }
  return value;
}

// A softmax of the scores so far. Two of them merge into the softmax of all their scores.
struct OnlineSoftmax {
  // Makes room for a score. Returns the factor by which that shrinks every earlier weight.
  __device__ float Raise(float score) {
    const float before = largest;
    largest = fmaxf(largest, score);
    const float factor = expf(before - largest);
    sum *= factor;
    return factor;
  }

  // Counts a score that there is room for, `times` times. Returns its weight, not yet normalised.
  __device__ float Add(float score, float times = 1) {
    const float weight = expf(score - largest) * times;
    sum += weight;
    return weight;
  }

  __device__ float Inverse(const Task& task) const { return task.end > task.begin ? 1 / sum : 0; }

  // As a whole row's statistics, or else for MergeStatistics.
  __device__ void Store(const Task& task, const Work& work, int64_t heads, int64_t head,
                        float* statistics) const {
    const bool whole = task.slot < 0;
    float* to =
        whole ? statistics + 2 * heads * task.row : work.partial_heads + 2 * heads * task.slot;
    to[head] = largest;
    to[heads + head] = whole ? Inverse(task) : sum;
  }

  float largest = -FLT_MAX;
  float sum = 0;
};

// Where a task's row of results goes.
__device__ inline float* ResultOf(const Task& task, float* output, float* partials, int64_t width) {
  return task.slot < 0 ? output + task.row * width : partials + task.slot * width;
}

}  // namespace gannet::internal::cuda
