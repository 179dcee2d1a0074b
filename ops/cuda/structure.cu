// Kernels that derive what an Adjacency keeps, with a thread for each number that they write. A
// sampled batch needs all of it anew, and what that costs is launches: so each job takes one.

#include <algorithm>

#include "base/bisect.h"
#include "ops/cuda/parts.cuh"

namespace gannet::internal::cuda {
namespace {

__device__ int64_t RowOf(const SizedCsr& graph, int64_t edge) {
  return static_cast<int64_t>(
      PartitionPoint(0, graph.rows, [&](uint64_t row) { return graph.offsets[row + 1] <= edge; }));
}

__global__ void __launch_bounds__(kBlock) FindRows(const SizedCsr graph, int32_t* rows) {
  const int64_t edge = Place(1).item;
  if (edge < graph.edges) rows[edge] = static_cast<int32_t>(RowOf(graph, edge));
}

__global__ void __launch_bounds__(kBlock) FillTranspose(const TransposeParams p) {
  const int64_t at = Place(1).item;
  if (at <= p.columns) {
    p.offsets[at] = static_cast<int64_t>(PartitionPoint(
        0, p.graph.edges, [&](uint64_t entry) { return p.sorted_columns[entry] < at; }));
  }
  if (at < p.graph.edges) {
    p.edges[at] = static_cast<int32_t>(p.order[at]);
    p.rows[at] = static_cast<int32_t>(RowOf(p.graph, p.order[at]));
  }
}

// A row, as the plan cuts it.
struct CutRow {
  __device__ CutRow(const SizedCsr& graph, int64_t number)
      : row(number),
        begin(graph.offsets[row]),
        end(graph.offsets[row + 1]),
        window(begin / kLongestTask),
        parts(WindowsOf(end - begin)) {}

  __device__ int32_t Slot(int64_t part) const {
    return static_cast<int32_t>(kSlotsAWindow * window + part);
  }

  __device__ Task Part(int64_t part) const {
    const int64_t first = begin + part * kLongestTask;
    return {static_cast<int32_t>(row), static_cast<int32_t>(first),
            static_cast<int32_t>(std::min(first + kLongestTask, end)), parts > 1 ? Slot(part) : -1};
  }

  int64_t row;
  int64_t begin;
  int64_t end;
  int64_t window;  // In which it begins.
  int64_t parts;
};

// The windows' tasks come first, since those that are no padding are the longest.
__global__ void __launch_bounds__(kBlock)
    FillPlan(const SizedCsr graph, Task* tasks, SplitRow* split_rows) {
  const int64_t windows = WindowsOf(graph.edges);
  const int64_t at = Place(1).item;
  if (at < graph.rows) tasks[windows + at] = CutRow(graph, at).Part(0);
  if (at >= windows) return;

  // A row with a later part here has the window's first edge.
  const CutRow reaching(graph, RowOf(graph, at * kLongestTask));
  const int64_t part = at - reaching.window;
  const Task padding{0, 0, 0, static_cast<int32_t>(kSlotsAWindow * windows - 1)};
  tasks[at] = part > 0 && part < reaching.parts ? reaching.Part(part) : padding;

  // A split row that begins here has the window's last edge.
  const CutRow leaving(graph, RowOf(graph, std::min((at + 1) * kLongestTask, graph.edges) - 1));
  const int64_t slots = leaving.window == at && leaving.parts > 1 ? leaving.parts : 0;
  split_rows[at] = {static_cast<int32_t>(leaving.row), leaving.Slot(0), leaving.Slot(slots), 0};
}

__global__ void __launch_bounds__(kBlock) MarkOthers(const SizedCsr graph, int64_t* marks) {
  const int64_t edge = Place(1).item;
  if (edge == 0) marks[0] = 0;
  if (edge < graph.edges) marks[edge + 1] = graph.indices[edge] != RowOf(graph, edge) ? 1 : 0;
}

__global__ void __launch_bounds__(kBlock) PlaceLoops(const LoopParams p) {
  const int64_t at = Place(1).item;
  if (at == 0) p.offsets[0] = 0;
  if (at < p.graph.rows) {
    const int64_t loop = p.KeptBeforeRow(at + 1) + at;
    p.indices[loop] = static_cast<int32_t>(at);
    p.offsets[at + 1] = loop + 1;
  }
  if (at >= p.graph.edges) return;
  const int64_t row = RowOf(p.graph, at);
  if (p.graph.indices[at] != row) p.indices[p.KeptBefore(at) + row] = p.graph.indices[at];
}

// A row's kept edges are listed twice: one for each of themselves, and then all for its loop.
__global__ void __launch_bounds__(kBlock) PlaceLoopSources(const LoopParams p) {
  const int64_t at = Place(1).item;
  if (at == 0) p.offsets[0] = 0;
  if (at < p.graph.rows) {
    const int64_t kept = p.KeptBeforeRow(at + 1);
    p.offsets[kept + at + 1] = 2 * kept;
  }
  if (at >= p.graph.edges) return;
  const int64_t row = RowOf(p.graph, at);
  if (p.graph.indices[at] == row) return;
  const int64_t kept = p.KeptBefore(at);
  const int64_t first = kept + p.KeptBeforeRow(row);
  p.indices[first] = p.indices[kept + p.KeptBeforeRow(row + 1)] = static_cast<int32_t>(at);
  p.offsets[kept + row + 1] = first + 1;
}

int64_t RowsOrEdges(const SizedCsr& graph) { return std::max(graph.rows, graph.edges) + 1; }

}  // namespace

void WriteRows(const SizedCsr& graph, int32_t* rows) {
  Launch("FindRows", FindRows, graph.edges, graph, rows);
}

void WriteTranspose(const TransposeParams& p) {
  Launch("FillTranspose", FillTranspose, std::max(p.columns + 1, p.graph.edges), p);
}

void WritePlan(const SizedCsr& graph, Task* tasks, SplitRow* split_rows) {
  Launch("FillPlan", FillPlan, std::max(graph.rows, WindowsOf(graph.edges)), graph, tasks,
         split_rows);
}

void MarkKeptEdges(const SizedCsr& graph, int64_t* marks) {
  Launch("MarkOthers", MarkOthers, graph.edges + 1, graph, marks);
}

void WriteWithSelfLoops(const LoopParams& p) {
  Launch("PlaceLoops", PlaceLoops, RowsOrEdges(p.graph), p);
}

void WriteSelfLoopSources(const LoopParams& p) {
  Launch("PlaceLoopSources", PlaceLoopSources, RowsOrEdges(p.graph), p);
}

}  // namespace gannet::internal::cuda
