#pragma once

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>

#include "ops/cuda/kernels.h"
#include "ops/cuda/sparse.h"
#include "ops/dispatch.h"

namespace gannet::internal::cuda {

using Graph = Operators::Graph;
using Input = Operators::Input;
using Outputs = Operators::Outputs;

// One call of an operator, on the device of an operand. Outputs and scratch come from LibTorch's
// allocator. That reuses memory in the order of the stream, so scratch may be dropped as soon as
// its kernels are queued.
class Call {
 public:
  explicit Call(Input operand) : guard_(operand.device()), options_(operand.options()) {}

  at::Tensor New(at::IntArrayRef shape, at::ScalarType type = at::kFloat) const {
    return at::empty(shape, options_.dtype(type));
  }
  at::Tensor Like(Input tensor) const { return tensor.defined() ? New(tensor.sizes()) : tensor; }
  at::Tensor Zeros(at::IntArrayRef shape) const { return at::zeros(shape, options_); }

  template <class T = float>
  T* Scratch(int64_t count) {
    const auto bytes = static_cast<int64_t>(count * sizeof(T));
    return Data<T>(scratch_.emplace_back(New({bytes}, at::kByte)));
  }

  Allocate Allocator() {
    return [this](size_t bytes) {
      return Scratch<char>(std::max<int64_t>(1, static_cast<int64_t>(bytes)));
    };
  }

  Work WorkOn(Graph graph, int64_t heads = 0, int64_t width = 0) {
    const int64_t tasks = graph[kTasks].size(0);
    const int64_t split_rows = graph[kSplitRows].size(0);
    const int64_t slots = kSlotsAWindow * split_rows;
    return {Data<Task>(graph[kTasks]),         tasks,
            Data<SplitRow>(graph[kSplitRows]), split_rows,
            Scratch(slots * heads * width),    Scratch(slots * 2 * heads)};
  }

 private:
  c10::DeviceGuard guard_;
  at::TensorOptions options_;
  Outputs scratch_;
};

}  // namespace gannet::internal::cuda
