#pragma once

#include "ops/cuda/call.h"

// The Operators that only the built-in layers use.
namespace gannet::internal::cuda {

Outputs Scores(at::TensorList tensors, int64_t rows, Input ids, int64_t stream, double rate);
Outputs ScoresBackward(at::TensorList tensors, at::TensorList grads, Input ids, int64_t stream,
                       double rate);
Outputs AttendToInputs(Graph graph, at::TensorList tensors, double negative_slope, Input ids,
                       int64_t stream, double rate);
Outputs AttendToInputsBackward(Graph graph, Graph transpose, at::TensorList tensors, Input grad,
                               double negative_slope, Input ids, int64_t stream, double rate);

}  // namespace gannet::internal::cuda
