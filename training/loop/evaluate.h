#pragma once

#include <functional>
#include <optional>

#include <ATen/core/grad_mode.h>
#include "gannet/fit.h"

namespace gannet::internal {

// While it lives, the model is in evaluation mode and this thread computes no gradients.
// Several threads may have one for the same model.
class EvaluationMode {
 public:
  explicit EvaluationMode(torch::nn::Module& model);
  EvaluationMode(const EvaluationMode&) = delete;
  EvaluationMode& operator=(const EvaluationMode&) = delete;
  ~EvaluationMode();

 private:
  torch::nn::Module& model_;
  at::NoGradGuard no_grad_;
};

// Evaluate, given up on every worker, with no result, once `interrupted` is true on any.
std::optional<Score> EvaluateUnless(const std::function<bool()>& interrupted,
                                    torch::nn::Module& model, const Examples<BoundBatch>& examples,
                                    const Workers& workers, LoaderOptions options,
                                    const MetricSet& metrics);

}  // namespace gannet::internal
