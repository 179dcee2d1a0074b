#include "gannet/adam.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "ops/cpu_device.h"
#include "ops/segments.h"
#include "training/run/module_state.h"

namespace gannet {
namespace {

// The rows of a table that have a gradient, and those gradients.
std::pair<at::Tensor, at::Tensor> UsedRows(const at::Tensor& sparse) {
  if (!internal::TakesCudaPaths(sparse.device())) {
    const at::Tensor merged = sparse.coalesce();
    return {merged.indices()[0], merged.values()};
  }
  // Dropping repeats would make the host wait. So each repeat gets the whole sum, and all of them
  // take the same step.
  const at::Tensor rows = sparse._indices()[0];
  const internal::KeyGroups groups(rows);
  const at::Tensor sums = internal::SumsOfGroups(sparse._values(), groups.order, groups.offsets);
  return {rows, sums.index_select(0, groups.group_of)};
}

}  // namespace

Adam::Adam(const torch::nn::Module& model, const AdamOptions& first_options)
    : options(first_options),
      parameters_(internal::TrainedParameters(model)),
      first_table_(parameters_.size()) {
  std::ranges::copy(internal::TrainedTables(model), std::back_inserter(parameters_));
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
  // Copies of some rows of a table take the step, and are then put back.
  struct Copy {
    at::Tensor table;
    at::Tensor rows;
    at::Tensor values;
  };
  std::vector<Copy> copies;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    at::Tensor grad = std::exchange(parameters_[i].second.mutable_grad(), {});
    if (!grad.defined()) continue;
    at::Tensor rows;
    if (grad.is_sparse() && i >= first_table_) std::tie(rows, grad) = UsedRows(grad);
    const auto part = [&](const at::Tensor& whole) {
      if (!rows.defined()) return whole;
      return copies.emplace_back(Copy{whole, rows, whole.index_select(0, rows)}).values;
    };
    parameters.push_back(part(parameters_[i].second));
    grads.push_back(grad.is_sparse() ? grad.to_dense() : grad.contiguous());
    means.push_back(part(means_[i]));
    squares.push_back(part(squares_[i]));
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
  for (const Copy& copy : copies) copy.table.index_put_({copy.rows}, copy.values);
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
