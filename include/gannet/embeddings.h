#pragma once

#include <torch/nn/module.h>

#include <cstdint>

namespace gannet {

// A learned vector for each of many things. Adam and DataParallel touch only the rows that a step
// has used, so a step's cost does not grow with the table. A row that rests keeps its moments.
class Embeddings : public torch::nn::Module {
 public:
  Embeddings(int64_t rows, int64_t width);

  // From int64 [n] to [n, width].
  at::Tensor forward(const at::Tensor& rows) const;

  at::Tensor weight;
};

}  // namespace gannet
