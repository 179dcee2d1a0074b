#pragma once

namespace gannet::internal {

struct Operators;

const Operators& CpuOperators();

}  // namespace gannet::internal
