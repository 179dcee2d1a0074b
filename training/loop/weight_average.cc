#include "training/loop/weight_average.h"

#include <ATen/core/grad_mode.h>

#include <algorithm>

#include "base/fail.h"
#include "training/run/module_state.h"

namespace gannet::internal {

WeightAverage::WeightAverage(const torch::nn::Module& model, double decay) : decay_(decay) {
  Require(decay >= 0 && decay < 1, "the averaging must be at least 0 and below 1, got ", decay);
  if (decay > 0) parameters_ = TrainedParameters(model);
  for (const auto& [name, parameter] : parameters_) averages_.push_back(parameter.detach().clone());
}

void WeightAverage::Update(int64_t step) {
  const at::NoGradGuard no_grad;
  // The first weights are random, so they are forgotten sooner.
  const auto steps = static_cast<double>(step);
  const double share = 1 - std::min(decay_, steps / (steps + 9));
  for (size_t i = 0; i < averages_.size(); ++i) {
    // Unlike lerp, these round alike on any number of threads.
    averages_[i].add_(parameters_[i].second.sub(averages_[i]).mul_(share));
  }
}

NamedTensors WeightAverage::state() const {
  NamedTensors tensors;
  for (size_t i = 0; i < averages_.size(); ++i) {
    tensors.emplace_back(parameters_[i].first + "/average", averages_[i]);
  }
  return tensors;
}

void WeightAverage::Swap() const {
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < averages_.size(); ++i) {
    const at::Tensor& parameter = parameters_[i].second;
    const at::Tensor before = parameter.clone();
    parameter.copy_(averages_[i]);
    averages_[i].copy_(before);
  }
}

}  // namespace gannet::internal
