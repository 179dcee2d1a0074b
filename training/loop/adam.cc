#include "gannet/adam.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/zeros.h>

#include <utility>

#include "base/fail.h"
#include "training/run/module_state.h"

namespace gannet {

Adam::Adam(const torch::nn::Module& model, const AdamOptions& first_options)
    : options(first_options), parameters_(internal::TrainedParameters(model)) {
  internal::Require(!parameters_.empty(), "Adam: the model has no parameter to train");
  for (const auto& [name, parameter] : parameters_) {
    internal::Require(parameter.is_contiguous(), "Adam: parameter ", name, " must be contiguous");
    means_.push_back(at::zeros(parameter.sizes(), parameter.options()));
    squares_.push_back(at::zeros(parameter.sizes(), parameter.options()));
  }
  all_steps_ = at::zeros({std::ssize(parameters_)}, means_[0].options().dtype(at::kFloat));
  steps_ = all_steps_.unbind();
}

void Adam::Step() {
  const at::NoGradGuard no_grad;
  std::vector<at::Tensor> parameters;
  std::vector<at::Tensor> grads;
  std::vector<at::Tensor> means;
  std::vector<at::Tensor> squares;
  std::vector<at::Tensor> steps;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const at::Tensor grad = std::exchange(parameters_[i].second.mutable_grad(), {});
    if (!grad.defined()) continue;
    parameters.push_back(parameters_[i].second);
    grads.push_back(grad.is_sparse() ? grad.to_dense() : grad.contiguous());
    means.push_back(means_[i]);
    squares.push_back(squares_[i]);
    steps.push_back(steps_[i]);
  }
  if (steps.empty()) return;
  if (steps.size() == steps_.size()) {
    all_steps_.add_(1);
  } else {
    for (const at::Tensor& step : steps) step.add_(1);
  }
  at::_fused_adam_(parameters, grads, means, squares, {}, steps, options.learning_rate,
                   /*beta1=*/0.9, /*beta2=*/0.999, options.weight_decay, /*eps=*/1e-8,
                   /*amsgrad=*/false, /*maximize=*/false);
}

NamedTensors Adam::state() const {
  NamedTensors tensors;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const std::string& name = parameters_[i].first;
    tensors.emplace_back(name + "/mean", means_[i]);
    tensors.emplace_back(name + "/square", squares_[i]);
    tensors.emplace_back(name + "/steps", steps_[i]);
  }
  return tensors;
}

}  // namespace gannet
