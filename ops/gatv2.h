#pragma once

#include <tuple>

#include "ops/operands.h"

namespace gannet::internal {

// The two passes of GatV2Attention on the CPU, without autograd. The operands are checked and
// contiguous.
struct FusedGatV2 {
  // The output and the softmax's statistics.
  std::tuple<at::Tensor, at::Tensor> Forward() const;
  // The gradients of the three operands.
  std::tuple<at::Tensor, at::Tensor, at::Tensor> Backward(const at::Tensor& output,
                                                          const at::Tensor& statistics,
                                                          const at::Tensor& grad) const;

  Adjacency adjacency;
  double negative_slope;
  Mask mask;
  at::Tensor row_values;
  at::Tensor column_values;
  at::Tensor attention;
};

}  // namespace gannet::internal
