#pragma once

#include <cstdint>

namespace c10d {
class Backend;
class Store;
}  // namespace c10d

// Training's part of libgannet_cuda.so. Get these functions from CudaFunction.
extern "C" {

// The caller owns one reference to the result. `store` is held by an intrusive pointer.
c10d::Backend* gannet_new_nccl(c10d::Store* store, int rank, int size, int64_t timeout_ms);

// The model, memory and UUID of a GPU, which no other has. Valid until this thread's next call.
const char* gannet_gpu_name(int device);

// The GPU's memory that nothing uses, once LibTorch has given back what it only keeps at hand.
int64_t gannet_free_bytes(int device);

// As the libraries number them: 13000 is CUDA 13.0, and 22809 is NCCL 2.28.9. 0 if unknown.
struct GannetCudaVersions {
  int cuda_built;
  int cuda_loaded;
  int driver;
  int nccl_built;
  int nccl_loaded;
};
GannetCudaVersions gannet_cuda_versions();
}
