#pragma once

#include <torch/csrc/autograd/custom_function.h>

#include <optional>
#include <utility>

#include "base/fail.h"

// Carries any C++ value from an autograd function's forward pass to its backward pass.
namespace gannet::internal {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// The kernels are invisible to autograd, which would take their second derivatives as 0.
inline void RefuseSecondDerivatives() {
  Require(!at::GradMode::is_enabled(), "Gannet's operators have no second derivatives");
}

// An autograd function cannot take an undefined tensor.
inline std::optional<at::Tensor> IfDefined(const at::Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor) : std::nullopt;
}

template <class T>
struct Saved : torch::CustomClassHolder {
  explicit Saved(T kept) : value(std::move(kept)) {}
  T value;
};

template <class T>
void Save(AutogradContext* context, T value) {
  context->saved_data["value"] =
      at::IValue::make_capsule(c10::make_intrusive<Saved<T>>(std::move(value)));
}

template <class T>
const T& Restore(AutogradContext* context) {
  RefuseSecondDerivatives();
  return static_cast<const Saved<T>&>(*context->saved_data["value"].toCapsule()).value;
}

}  // namespace gannet::internal
