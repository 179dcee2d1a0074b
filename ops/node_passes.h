#pragma once

#include <cstdint>
#include <optional>

#include "gannet/ops.h"

// Steps of the built-in layers, with gradients. On the CPU their sums over nodes do not depend on
// the threads as LibTorch's do. Their first argument is another operator's output, and is not
// checked again.
namespace gannet::internal {

struct AttentionInputs {
  at::Tensor row_scores;
  at::Tensor column_scores;
  at::Tensor values;
};

// Both must be [heads, width], like each row of `projected`.
void CheckAttentionVectors(const at::Tensor& projected, const at::Tensor& attention_self,
                           const at::Tensor& attention_neighbor);

// From projected [columns, heads, width]: each head's dot products with the two attention vectors,
// for the first `rows` nodes and for all, and then KeyedDropout(projected).
AttentionInputs ScoreHeads(const at::Tensor& projected, const at::Tensor& attention_self,
                           const at::Tensor& attention_neighbor, int64_t rows,
                           const Dropout& dropout);

// The same with one vector, for all the nodes.
at::Tensor ScoreHeads(const at::Tensor& projected, const at::Tensor& attention);

// x [rows, width] + bias, and with an alpha then ELU. An alpha of 0 makes it ReLU.
at::Tensor AddBias(const at::Tensor& x, const at::Tensor& bias,
                   std::optional<float> elu_alpha = std::nullopt);
// The same without gradients. It may write over x.
at::Tensor AddBiasInPlace(const at::Tensor& x, const at::Tensor& bias,
                          std::optional<float> elu_alpha);

}  // namespace gannet::internal
