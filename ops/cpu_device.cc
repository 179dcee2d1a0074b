#include "ops/cpu_device.h"

#include "ops/cpu/operators.h"

namespace gannet::internal {

const Operators& OperatorsForCpu() { return CpuOperators(); }

bool TakesCudaPaths(c10::Device device) { return !device.is_cpu(); }

}  // namespace gannet::internal
