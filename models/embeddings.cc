#include "gannet/embeddings.h"

#include <ATen/ops/embedding.h>
#include <ATen/ops/empty.h>

#include "base/fail.h"

namespace gannet {

Embeddings::Embeddings(int64_t rows, int64_t width) {
  internal::RequireInRange("Embeddings: rows", rows, 1, INT32_MAX);
  internal::RequireInRange("Embeddings: width", width, 1, 65536);
  weight = register_parameter("weight", at::empty({rows, width}, at::kFloat).normal_(0, 0.1));
}

at::Tensor Embeddings::forward(const at::Tensor& rows) const {
  return at::embedding(weight, rows, /*padding_idx=*/-1, /*scale_grad_by_freq=*/false,
                       /*sparse=*/true);
}

}  // namespace gannet
