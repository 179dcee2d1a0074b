#pragma once

#include "gannet/ops.h"

namespace gannet::internal {

// GatAttention of the values x [columns, depth] times weight [depth, heads, width], and of the
// scores x times each of the two probes [depth, heads]. It sums before it projects. Only the
// options are checked.
at::Tensor InputAttention(const Adjacency& adjacency, const at::Tensor& x, const at::Tensor& weight,
                          const at::Tensor& row_probe, const at::Tensor& column_probe,
                          const GatAttentionOptions& options);

}  // namespace gannet::internal
