// The CUDA kernels, compiled for the CPU.

#include "tests/nn/cuda/emulator.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "ops/cuda/attention.cu"
#include "ops/cuda/edges.cu"
#include "ops/cuda/input_attention.cu"
#include "ops/cuda/maximum.cu"
#include "ops/cuda/scores.cu"
#include "ops/cuda/structure.cu"
// NOLINTEND(bugprone-suspicious-include)

CUstream_st* gannet::internal::cuda::CurrentStream() { return nullptr; }
