// All that ties the CUDA operators to LibTorch's CUDA libraries.

#include <ATen/Context.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include "base/fail.h"
#include "ops/cuda/kernels.h"
#include "ops/cuda/sparse.h"
#include "ops/cuda_library.h"

namespace gannet::internal {
namespace {

std::string WhyNoKernels(const char* gpu, int capability, const char* error) {
  constexpr int kOldestForCuda13 = 75;
  const std::string remedy = capability < kOldestForCuda13
                                 ? "CUDA 13 needs sm_75 or later"
                                 : Text("build with -DGANNET_CUDA_ARCHITECTURES=", capability);
  return Text("Gannet's kernels do not load on the ", gpu, ", which is sm_", capability, " (",
              error, "); ", remedy);
}

}  // namespace

CUstream_st* cuda::CurrentStream() { return c10::cuda::getCurrentCUDAStream().stream(); }

cusparseContext* cuda::CurrentSparseHandle() { return at::cuda::getCurrentCUDASparseHandle(); }

int gannet_cuda_devices(std::string* problem) {
  int driver = 0;
  int devices = 0;
  cudaDriverGetVersion(&driver);
  if (!at::detail::getCUDAHooks().hasCUDART()) {
    *problem = "LibTorch was used before its CUDA libraries were loaded; call LoadCuda() first";
  } else if (driver == 0) {
    *problem = "this machine has no NVIDIA driver, and so no GPU to use";
  } else if (const cudaError_t error = cudaGetDeviceCount(&devices); error != cudaSuccess) {
    *problem = Text(cudaGetErrorString(error), " (the driver is for CUDA ", driver / 1000, ".",
                    driver % 1000 / 10, " and this build for ", CUDART_VERSION / 1000,
                    "); see nvidia-smi and CUDA_VISIBLE_DEVICES");
  } else if (devices == 0) {
    *problem = "the NVIDIA driver shows no GPU; see nvidia-smi and CUDA_VISIBLE_DEVICES";
  } else {
    at::globalContext().lazyInitDevice(at::kCUDA);
    return devices;
  }
  return 0;
}

void gannet_check_gpu(int device, std::string* problem) {
  const c10::cuda::CUDAGuard guard(static_cast<c10::DeviceIndex>(device));
  cudaFuncAttributes attributes{};
  const cudaError_t error = cudaFuncGetAttributes(&attributes, cuda::AnyKernel());
  if (error == cudaSuccess) return;
  cudaGetLastError();
  const cudaDeviceProp& gpu = *at::cuda::getCurrentDeviceProperties();
  *problem = WhyNoKernels(gpu.name, 10 * gpu.major + gpu.minor, cudaGetErrorString(error));
}

}  // namespace gannet::internal
