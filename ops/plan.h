#pragma once

#include <cstdint>

namespace at {
class Tensor;
}  // namespace at

// How a GPU's threads share out the rows of a graph.
namespace gannet::internal {

// A longer row is split, so that no hub keeps a few threads busy while the rest of the device
// waits.
inline constexpr int32_t kLongestTask = 128;

// A row, or a part of one.
struct alignas(16) Task {
  int32_t row;
  int32_t begin;
  int32_t end;
  int32_t slot;  // Where a part leaves its result to be merged. -1 for a whole row.
};

struct alignas(16) SplitRow {
  constexpr bool IsPadding() const { return first_slot == end_slot; }

  int32_t row;
  int32_t first_slot;
  int32_t end_slot;
  int32_t unused;
};

// The two parts of a plan, as int32 [items, 4] on the device of the offsets. Their sizes are bounds
// that follow from the numbers of rows and edges, so that the device is not waited for. A row's
// parts depend on its length alone, so the rest of the batch does not change its bits.

// Longest first. The tasks of one warp then end together, and the last warps to start are brief.
// Those that are padding have no edges, and slots that nothing reads.
at::Tensor PlanTasks(const at::Tensor& offsets, int64_t edges);
at::Tensor PlanSplitRows(const at::Tensor& offsets, int64_t edges);

}  // namespace gannet::internal
