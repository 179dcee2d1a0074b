#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <source_location>

struct CUstream_st;

// Just enough of CUDA to run the kernels' own source on the CPU, under the sanitizers. Each thread
// of a block is a fiber that runs until it must wait for others. Blocks and threads take their
// turns in a new random order at each launch, so a kernel whose result depends on it does not
// repeat.
//
// It is stricter than hardware: the launch fails unless every lane that a shuffle names, or every
// thread of a block at a barrier, arrives at the same line.
namespace gannet::emulator {

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __global__
#define __device__
#define __launch_bounds__(...)
#define __shared__ static

struct dim3 {
  unsigned x;
  unsigned y;
  unsigned z;
};

inline dim3 blockIdx;
inline dim3 threadIdx;

using Where = std::source_location;
float __shfl_xor_sync(unsigned mask, float value, int distance, Where where = Where::current());
bool __any_sync(unsigned mask, bool value, Where where = Where::current());
void __syncthreads(Where where = Where::current());

inline float __fmul_rn(float a, float b) { return a * b; }
using std::isnan;
// NOLINTEND(bugprone-reserved-identifier)

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  CUstream_st* stream;
};

// The reason, which lasts until the next launch.
using cudaError_t = const char*;
inline constexpr const char* cudaSuccess = nullptr;
inline const char* cudaGetErrorString(cudaError_t error) { return error; }

cudaError_t Run(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  return Run(*config, [&] { kernel(arguments...); });
}

}  // namespace gannet::emulator

// The kernels use these names unqualified.
namespace gannet::internal::cuda {
using namespace emulator;  // NOLINT(google-build-using-namespace)
}  // namespace gannet::internal::cuda
