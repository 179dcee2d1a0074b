#include "ops/plan.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/minimum.h>
#include <ATen/ops/stack.h>

#include <algorithm>

#include "ops/segments.h"

namespace gannet::internal {
namespace {

at::Tensor PartsOfEachRow(const at::Tensor& offsets) {
  return (offsets.diff() + (kLongestTask - 1)).div(kLongestTask, "trunc").clamp_min_(1);
}

}  // namespace

at::Tensor PlanTasks(const at::Tensor& offsets, int64_t edges) {
  const int64_t num_rows = offsets.numel() - 1;
  const int64_t count = num_rows + edges / kLongestTask;
  const at::Tensor parts = PartsOfEachRow(offsets);
  const at::Tensor first_tasks = OffsetsOf(parts);
  // The padding goes on from the last row's parts.
  const at::Tensor rows = SegmentOfEach(first_tasks, count).clamp_max_(num_rows - 1);
  const at::Tensor part = at::arange(count, rows.options()) - first_tasks.index_select(0, rows);
  const at::Tensor row_ends = offsets.slice(0, 1).index_select(0, rows);
  const at::Tensor begins =
      at::minimum(offsets.index_select(0, rows).add_(part, kLongestTask), row_ends);
  const at::Tensor ends = at::minimum(begins + kLongestTask, row_ends);
  const at::Tensor has_slot = (parts.index_select(0, rows) + part).gt(1);
  const at::Tensor slots = (has_slot.cumsum(0) * has_slot).sub_(1);

  static_assert(kLongestTask <= UINT8_MAX);
  const at::Tensor order =
      (ends - begins).to(at::kByte).argsort(/*stable=*/true, /*dim=*/0, /*descending=*/true);
  return at::stack({rows, begins, ends, slots}, 1).to(at::kInt).index_select(0, order);
}

at::Tensor PlanSplitRows(const at::Tensor& offsets, int64_t edges) {
  const int64_t num_rows = offsets.numel() - 1;
  const at::Tensor parts = PartsOfEachRow(offsets);
  const at::Tensor split = parts.gt(1);
  const at::Tensor slots = OffsetsOf(parts * split);
  const at::Tensor rows =
      SegmentOfEach(OffsetsOf(split), std::min(num_rows, edges / (kLongestTask + 1)));
  const at::Tensor ends = slots.index_select(0, (rows + 1).clamp_max_(num_rows));
  return at::stack({rows, slots.index_select(0, rows), ends, rows}, 1).to(at::kInt);
}

}  // namespace gannet::internal
