#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

namespace gannet {

// A model's loss on one worker's share of a batch. It is a sum and a count, because a mean of the
// workers' means would depend on how the batch was split. `Loss{}` stands for no examples.
struct Loss {
  at::Tensor sum;
  int64_t count = 0;
  // Optional: the model's outputs and their targets, from which a MetricSet measures more than the
  // loss. The default set takes either of ClassLoss's forms.
  at::Tensor logits;
  at::Tensor labels;
};

// Cross entropy of the rows that have a label.
//
//   One class a row:          logits [rows, classes], labels [rows] of int64, -1 for none.
//   Yes or no to each class:  logits and labels of one shape, [rows, classes] or [rows]. Labels are
//                             0 or 1, or -1 throughout a row. A row's loss is the mean over
//                             classes.
//
// With logits on a GPU, the labels may be on the CPU. Counting them then waits for nothing.
Loss ClassLoss(const at::Tensor& logits, const at::Tensor& labels);

}  // namespace gannet
