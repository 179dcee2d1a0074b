#pragma once

#include <c10/core/Device.h>

// What tensors on the CPU get. These are alone in their object file, so that a program which
// defines them itself, as the CUDA emulator does, links its own.
namespace gannet::internal {

struct Operators;
struct StructureBuilder;

const Operators& OperatorsForCpu();
const StructureBuilder& StructureForCpu();

// Whether the steps that are fused on the CPU alone must be composed, and graphs are prepared for
// the CUDA operators.
bool TakesCudaPaths(c10::Device device);

}  // namespace gannet::internal
