#include "training/distributed/cuda/plugin.h"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime_api.h>
#include <nccl.h>

#include <iomanip>
#include <sstream>
#include <string>
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>

#pragma GCC visibility push(default)

c10d::Backend* gannet_new_nccl(c10d::Store* store, int rank, int size, int64_t timeout_ms) {
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = std::chrono::milliseconds(timeout_ms);
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(
             c10::intrusive_ptr<c10d::Store>::reclaim_copy(store), rank, size, options)
      .release();
}

const char* gannet_gpu_name(int device) {
  const cudaDeviceProp& gpu = *at::cuda::getDeviceProperties(static_cast<c10::DeviceIndex>(device));
  std::ostringstream text;
  text << gpu.name << ", sm_" << gpu.major << gpu.minor << ", " << (gpu.totalGlobalMem >> 20)
       << " MiB, " << std::hex << std::setfill('0');
  for (const char byte : gpu.uuid.bytes) text << std::setw(2) << (byte & 0xff);
  thread_local std::string name;
  name = text.str();
  return name.c_str();
}

int64_t gannet_free_bytes(int device) {
  const c10::cuda::CUDAGuard guard(static_cast<c10::DeviceIndex>(device));
  c10::cuda::CUDACachingAllocator::emptyCache();
  size_t free = 0;
  size_t total = 0;
  C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return static_cast<int64_t>(free);
}

GannetCudaVersions gannet_cuda_versions() {
  GannetCudaVersions versions{.cuda_built = CUDART_VERSION, .nccl_built = NCCL_VERSION_CODE};
  // Without a driver these may fail, and leave 0.
  cudaRuntimeGetVersion(&versions.cuda_loaded);
  cudaDriverGetVersion(&versions.driver);
  cudaGetLastError();
  ncclGetVersion(&versions.nccl_loaded);
  return versions;
}

#pragma GCC visibility pop
