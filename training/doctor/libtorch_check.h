#pragma once

#include <vector>

#include "training/doctor/library_versions.h"

namespace gannet::internal {

// Throws if the loaded LibTorch is not of the version built with.
void CheckLibTorch();

// LibTorch, CUDA, NCCL, the SIMD target and the devices.
std::vector<Finding> ExamineLibTorch();

}  // namespace gannet::internal
