#pragma once

#include <cstdint>

// How a GPU's threads share out the rows of a graph.
//
// A row's parts depend on its length alone, so the rest of the batch does not change its bits. The
// size of a plan follows from the numbers of rows and edges, so the device is not waited for: the
// edges are cut into windows of kLongestTask, and in a window at most one split row begins, and at
// most one part that is not its row's first. So there is a task for each row and each window, and a
// split row for each window. Those that a window has no use for are padding.
namespace gannet::internal {

// A longer row is split, so that no hub keeps a few threads busy while the rest of the device
// waits.
inline constexpr int32_t kLongestTask = 128;

// From this many edges on, tasks are sorted longest first, so that those of one warp end together
// and the last warps to start are brief. On fewer, the sort would take longer than it saves.
inline constexpr int64_t kEdgesWorthSorting = int64_t{1} << 20;

constexpr int64_t WindowsOf(int64_t edges) { return (edges + kLongestTask - 1) / kLongestTask; }

// The slots of a row that begins in window w follow each other from kSlotsAWindow * w. The last
// slot of all is no row's.
inline constexpr int64_t kSlotsAWindow = 2;

// A row, or a part of one. Padding has no edges, and the last slot.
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

}  // namespace gannet::internal
