#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "gannet/weights.h"

namespace gannet {

struct AdamOptions {
  double learning_rate = 0.005;
  double weight_decay = 0;  // Coupled L2.
};

// Adam on LibTorch's fused kernel. torch::optim::Adam takes the same step in a dozen passes over
// each parameter, which on a small graph is much of the step's time.
class Adam {
 public:
  // Move the model to its device first.
  explicit Adam(const torch::nn::Module& model, const AdamOptions& options = {});

  // Uses up the gradients. A parameter without one is left as it is, and so is a row of Embeddings
  // that the step did not use.
  void Step();

  // What a checkpoint must hold. Writing into these tensors restores it.
  NamedTensors state() const;

  AdamOptions options;  // May be changed between steps.

 private:
  NamedTensors parameters_;
  size_t first_table_;  // The tables of Embeddings come last.
  std::vector<at::Tensor> means_;
  std::vector<at::Tensor> squares_;
  at::Tensor all_steps_;
  std::vector<at::Tensor> steps_;  // Views of `all_steps_`.
};

}  // namespace gannet
