#include <algorithm>
#include <numeric>

#include "ops/dispatch.h"
#include "ops/operands.h"
#include "ops/structure.h"

namespace gannet::internal {
namespace {

at::Tensor FillRows(const Pattern& graph) {
  at::Tensor rows = NewHostTensor(graph.columns.sizes(), at::kInt);
  auto* const first = Data<int32_t>(rows);
  const auto* offsets = Data<int64_t>(graph.offsets);
  for (int32_t row = 0, end = static_cast<int32_t>(graph.num_rows()); row < end; ++row) {
    std::fill(first + offsets[row], first + offsets[row + 1], row);
  }
  return rows;
}

std::vector<at::Tensor> TransposeByCounting(const Pattern& graph) {
  const auto* offsets = Data<int64_t>(graph.offsets);
  const auto* columns = Data<int32_t>(graph.columns);
  std::vector transpose{NewHostTensor({graph.num_columns + 1}, at::kLong),
                        NewHostTensor(graph.columns.sizes(), at::kInt),
                        NewHostTensor(graph.columns.sizes(), at::kInt)};
  auto* starts = Data<int64_t>(transpose[kOffsets]);
  auto* rows = Data<int32_t>(transpose[kIndices]);
  auto* edges = Data<int32_t>(transpose[kEdges]);
  // Each column is filled from its end, which leaves its start behind.
  std::fill_n(starts, graph.num_columns + 1, 0);
  for (int64_t edge = 0, end = graph.num_edges(); edge < end; ++edge) ++starts[columns[edge]];
  std::partial_sum(starts, starts + graph.num_columns + 1, starts);
  for (int64_t row = graph.num_rows(); row-- > 0;) {
    for (int64_t edge = offsets[row + 1], first = offsets[row]; edge-- > first;) {
      const int64_t place = --starts[columns[edge]];
      rows[place] = static_cast<int32_t>(row);
      edges[place] = static_cast<int32_t>(edge);
    }
  }
  return transpose;
}

Pattern AppendLoops(const Pattern& graph) {
  const int64_t rows = graph.num_rows();
  const auto* offsets = Data<int64_t>(graph.offsets);
  const auto* columns = Data<int32_t>(graph.columns);
  const at::Tensor new_offsets = NewHostTensor({rows + 1}, at::kLong);
  const at::Tensor new_columns = NewHostTensor({graph.num_edges() + rows}, at::kInt);
  auto* starts = Data<int64_t>(new_offsets);
  auto* const first = Data<int32_t>(new_columns);
  int32_t* next = first;
  starts[0] = 0;
  for (int32_t row = 0; row < rows; ++row) {
    next = std::remove_copy(columns + offsets[row], columns + offsets[row + 1], next, row);
    *next++ = row;
    starts[row + 1] = next - first;
  }
  return {new_offsets, new_columns.narrow(0, 0, next - first), graph.num_columns, rows};
}

Pattern ListLoopSources(const Pattern& graph) {
  const int64_t rows = graph.num_rows();
  const auto* offsets = Data<int64_t>(graph.offsets);
  const auto* columns = Data<int32_t>(graph.columns);
  const int64_t others = graph.num_edges() - CountLoops(graph);
  Pattern sources{NewHostTensor({others + rows + 1}, at::kLong),
                  NewHostTensor({2 * others}, at::kInt), graph.num_edges()};
  auto* start = Data<int64_t>(sources.offsets);
  auto* const first = Data<int32_t>(sources.columns);
  int32_t* next = first;
  *start++ = 0;
  for (int32_t row = 0; row < rows; ++row) {
    int32_t* const kept = next;
    for (int64_t edge = offsets[row]; edge < offsets[row + 1]; ++edge) {
      if (columns[edge] == row) continue;
      *next++ = static_cast<int32_t>(edge);
      *start++ = next - first;
    }
    next = std::copy(kept, next, next);
    *start++ = next - first;
  }
  return sources;
}

Plan NoPlan(const Pattern& /*graph*/) { return {}; }

}  // namespace

int64_t CountLoops(const Pattern& graph) {
  const auto* offsets = Data<int64_t>(graph.offsets);
  const auto* columns = Data<int32_t>(graph.columns);
  int64_t loops = 0;
  for (int32_t row = 0, end = static_cast<int32_t>(graph.num_rows()); row < end; ++row) {
    loops += std::count(columns + offsets[row], columns + offsets[row + 1], row);
  }
  return loops;
}

const StructureBuilder& HostStructure() {
  static constexpr StructureBuilder kBuilder{FillRows, TransposeByCounting, AppendLoops,
                                             ListLoopSources, NoPlan};
  return kBuilder;
}

}  // namespace gannet::internal
