#pragma once

#include <string>

// The program's side of libgannet_cuda.so.
namespace gannet::internal {

struct Operators;
struct StructureBuilder;

// What the library exports, beside what other folders add to it.
extern "C" {
const Operators* gannet_cuda_operators();
const StructureBuilder* gannet_cuda_structure();
// If it is 0, `problem` says why.
int gannet_cuda_devices(std::string* problem);
// Sets `problem` if the kernels cannot run on that GPU.
void gannet_check_gpu(int device, std::string* problem);
}

void RegisterForCuda(const Operators& operators);

// Why the kernels cannot run on a GPU that exists. Empty if they can.
std::string ProblemWithGpu(int device);

// Throws kFailedPrecondition unless the library is loaded and has it. No device is needed.
void* CudaSymbol(const char* name);

template <class Function>
Function* CudaFunction(const char* name) {
  return reinterpret_cast<Function*>(CudaSymbol(name));
}

}  // namespace gannet::internal
