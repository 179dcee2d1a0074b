#pragma once

#include "gannet/ops.h"

namespace gannet::internal {

// GatAttention of the values x [columns, depth] times weight [depth, heads, width], with the scores
// that the two attention vectors [heads, width] give them. It sums before it projects. x is not
// checked.
at::Tensor InputAttention(const Adjacency& adjacency, const at::Tensor& x, const at::Tensor& weight,
                          const at::Tensor& attention_self, const at::Tensor& attention_neighbor,
                          const GatAttentionOptions& options);

}  // namespace gannet::internal
