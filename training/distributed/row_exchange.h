#pragma once

#include <ATen/core/Tensor.h>

#include "gannet/workers.h"

namespace gannet::internal {

// Replaces the sparse gradient of a table [rows, width] by the sum of all workers' over `count`.
// Only the rows that some worker has used travel.
void AverageUsedRows(const at::Tensor& table, int64_t count, const Workers& workers);

}  // namespace gannet::internal
