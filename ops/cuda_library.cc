#include "ops/cuda_library.h"

#include <dlfcn.h>

#include "base/fail.h"
#include "base/plugin_path.h"
#include "gannet/cuda.h"

namespace gannet {
namespace internal {
namespace {

constexpr const char* kLibrary = "libgannet_cuda.so";

struct Library {
  void* handle = nullptr;
  CudaStatus status;
};

template <class Function>
Function* Find(void* handle, const char* name) {
  void* symbol = dlsym(handle, name);
  if (symbol == nullptr) {
    Fail(ErrorCode::kFailedPrecondition, kLibrary, " has no ", name, "; it is from another build");
  }
  return reinterpret_cast<Function*>(symbol);
}

std::string WhyNotLoaded() {
  const std::string error = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread.
  if (error.starts_with(Text(kLibrary, ": cannot open"))) {
    return Text("this build has no CUDA support, as there is no ", kLibrary,
                "; with nvcc 13 on the path, run GANNET_CUDA=ON ./run build");
  }
  return Text(kLibrary, " could not be loaded: ", error,
              "; it needs LibTorch's CUDA libraries, of the version that it was built with");
}

Library Load() {
  void* handle = dlopen(PluginPath(kLibrary).c_str(), RTLD_LAZY);
  if (handle == nullptr) return {nullptr, {.problem = WhyNotLoaded()}};
  RegisterForCuda(*Find<decltype(gannet_cuda_operators)>(handle, "gannet_cuda_operators")());
  Library library{handle, {.loaded = true}};
  library.status.devices =
      Find<decltype(gannet_cuda_devices)>(handle, "gannet_cuda_devices")(&library.status.problem);
  return library;
}

const Library& TheLibrary() {
  static const Library library = Load();
  return library;
}

}  // namespace

void* CudaSymbol(const char* name) {
  const Library& library = TheLibrary();
  if (library.handle == nullptr) Fail(ErrorCode::kFailedPrecondition, library.status.problem);
  return Find<void>(library.handle, name);
}

std::string ProblemWithGpu(int device) {
  std::string problem;
  CudaFunction<decltype(gannet_check_gpu)>("gannet_check_gpu")(device, &problem);
  return problem;
}

}  // namespace internal

const CudaStatus& LoadCuda() { return internal::TheLibrary().status; }

int RequireCuda() {
  const CudaStatus& status = LoadCuda();
  if (status.devices == 0) {
    internal::Fail(ErrorCode::kFailedPrecondition, "CUDA cannot be used: ", status.problem);
  }
  return status.devices;
}

}  // namespace gannet
