#include "training/doctor/libtorch_check.h"

#include <caffe2/core/common.h>
#include <torch/version.h>

#include "base/fail.h"
#include "base/parallel.h"
#include "gannet/cuda.h"
#include "ops/cuda_library.h"
#include "ops/simd_target.h"
#include "training/distributed/cuda/plugin.h"

namespace gannet::internal {
namespace {

// LibTorch keeps its C++ interface only within a minor version.
Finding LibTorch() {
  const auto& options = caffe2::GetBuildOptions();
  const auto loaded = options.find("TORCH_VERSION");
  return CompareVersions("LibTorch", TORCH_VERSION, loaded != options.end() ? loaded->second : "",
                         "libtorch_cpu.", 2);
}

std::string CudaText(int version) {
  return version == 0 ? "" : Text(version / 1000, ".", version % 1000 / 10);
}

std::string NcclText(int version) {
  return version == 0 ? "" : Text(version / 10000, ".", version / 100 % 100, ".", version % 100);
}

}  // namespace

void CheckLibTorch() {
  const std::string problem = LibTorch().problem;
  if (!problem.empty()) Fail(ErrorCode::kFailedPrecondition, problem);
}

std::vector<Finding> ExamineLibTorch() {
  std::vector<Finding> findings{LibTorch()};
  if (!findings[0].problem.empty()) return findings;
  const CudaStatus& cuda = LoadCuda();
  if (cuda.loaded) {
    const auto versions = CudaFunction<decltype(gannet_cuda_versions)>("gannet_cuda_versions")();
    findings.push_back(CompareVersions("CUDA", CudaText(versions.cuda_built),
                                       CudaText(versions.cuda_loaded), "libcudart.", 1));
    findings.push_back(CompareVersions("NCCL", NcclText(versions.nccl_built),
                                       NcclText(versions.nccl_loaded), "libnccl.", 1));
    findings.push_back(
        {"Driver", versions.driver == 0 ? "none" : "for CUDA " + CudaText(versions.driver)});
  } else {
    findings.push_back({"CUDA", "not loaded"});
    findings.push_back({"NCCL", "not loaded"});
  }
  findings.push_back({"SIMD", SimdTarget()});
  findings.push_back({"cpu", Text(AvailableCores(), " cores")});
  for (int device = 0; device < cuda.devices; ++device) {
    findings.push_back({Text("cuda:", device),
                        CudaFunction<decltype(gannet_gpu_name)>("gannet_gpu_name")(device),
                        ProblemWithGpu(device)});
  }
  if (cuda.devices == 0) findings.push_back({"cuda", "no device: " + cuda.problem});
  return findings;
}

}  // namespace gannet::internal
