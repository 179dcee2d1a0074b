#include "ops/cpu_device.h"

#include "ops/cpu/operators.h"
#include "ops/structure.h"

namespace gannet::internal {

const Operators& OperatorsForCpu() { return CpuOperators(); }

const StructureBuilder& StructureForCpu() { return HostStructure(); }

bool TakesCudaPaths(c10::Device device) { return !device.is_cpu(); }

}  // namespace gannet::internal
