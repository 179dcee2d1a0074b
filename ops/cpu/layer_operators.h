#pragma once

#include "ops/dispatch.h"

// The Operators that only the built-in layers use.
namespace gannet::internal {

Operators::Outputs Scores(at::TensorList tensors, int64_t rows, Operators::Input ids,
                          int64_t stream, double rate);
Operators::Outputs ScoresBackward(at::TensorList tensors, at::TensorList grads,
                                  Operators::Input ids, int64_t stream, double rate);
Operators::Outputs AttendToInputs(Operators::Graph graph, at::TensorList tensors,
                                  double negative_slope, Operators::Input ids, int64_t stream,
                                  double rate);
Operators::Outputs AttendToInputsBackward(Operators::Graph graph, Operators::Graph transpose,
                                          at::TensorList tensors, Operators::Input grad,
                                          double negative_slope, Operators::Input ids,
                                          int64_t stream, double rate);

}  // namespace gannet::internal
