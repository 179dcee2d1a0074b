// The StructureBuilder of a GPU. Every size is one that the host knows, so nothing here waits.

#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>

#include "ops/cuda/kernels.h"
#include "ops/cuda_library.h"
#include "ops/dispatch.h"
#include "ops/structure.h"

namespace gannet::internal::cuda {
namespace {

SizedCsr Sized(const Pattern& graph) {
  return {Data<int64_t>(graph.offsets), Data<int32_t>(graph.columns), graph.num_rows(),
          graph.num_edges()};
}

at::Tensor NewBeside(const Pattern& graph, at::IntArrayRef shape, at::ScalarType type = at::kInt) {
  return at::empty(shape, graph.offsets.options().dtype(type));
}

at::Tensor RowOfEachEdge(const Pattern& graph) {
  const c10::DeviceGuard guard(graph.offsets.device());
  at::Tensor rows = NewBeside(graph, {graph.num_edges()});
  WriteRows(Sized(graph), Data<int32_t>(rows));
  return rows;
}

std::vector<at::Tensor> Transposed(const Pattern& graph) {
  const c10::DeviceGuard guard(graph.offsets.device());
  const auto [sorted, order] = graph.columns.sort(/*stable=*/true, /*dim=*/0, /*descending=*/false);
  std::vector transpose{NewBeside(graph, {graph.num_columns + 1}, at::kLong),
                        NewBeside(graph, {graph.num_edges()}),
                        NewBeside(graph, {graph.num_edges()})};
  WriteTranspose({.graph = Sized(graph),
                  .columns = graph.num_columns,
                  .sorted_columns = Data<int32_t>(sorted),
                  .order = Data<int64_t>(order),
                  .offsets = Data<int64_t>(transpose[kOffsets]),
                  .rows = Data<int32_t>(transpose[kIndices]),
                  .edges = Data<int32_t>(transpose[kEdges])});
  return transpose;
}

// A graph of this size, which `write` fills from the edges of `graph` that are no loops.
Pattern FromKeptEdges(const Pattern& graph, int64_t rows, int64_t edges,
                      void (*write)(const LoopParams&)) {
  const c10::DeviceGuard guard(graph.offsets.device());
  at::Tensor kept_before;
  if (graph.loops > 0) {
    const at::Tensor marks = NewBeside(graph, {graph.num_edges() + 1}, at::kLong);
    MarkKeptEdges(Sized(graph), Data<int64_t>(marks));
    kept_before = marks.cumsum(0);
  }
  Pattern made{NewBeside(graph, {rows + 1}, at::kLong), NewBeside(graph, {edges})};
  write({Sized(graph), Data<int64_t>(kept_before), Data<int64_t>(made.offsets),
         Data<int32_t>(made.columns)});
  return made;
}

Pattern WithSelfLoops(const Pattern& graph) {
  const int64_t rows = graph.num_rows();
  Pattern looped =
      FromKeptEdges(graph, rows, graph.num_edges() - graph.loops + rows, WriteWithSelfLoops);
  looped.num_columns = graph.num_columns;
  looped.loops = rows;
  return looped;
}

Pattern SelfLoopSources(const Pattern& graph) {
  const int64_t kept = graph.num_edges() - graph.loops;
  Pattern sources = FromKeptEdges(graph, kept + graph.num_rows(), 2 * kept, WriteSelfLoopSources);
  sources.num_columns = graph.num_edges();
  return sources;
}

Plan Planned(const Pattern& graph) {
  const c10::DeviceGuard guard(graph.offsets.device());
  const int64_t windows = WindowsOf(graph.num_edges());
  Plan plan{NewBeside(graph, {windows + graph.num_rows(), 4}), NewBeside(graph, {windows, 4})};
  WritePlan(Sized(graph), Data<Task>(plan.tasks), Data<SplitRow>(plan.split_rows));
  if (graph.num_edges() < kEdgesWorthSorting) return plan;

  static_assert(kLongestTask <= UINT8_MAX);
  const at::Tensor lengths = plan.tasks.select(1, 2).sub(plan.tasks.select(1, 1)).to(at::kByte);
  plan.tasks =
      plan.tasks.index_select(0, lengths.argsort(/*stable=*/true, /*dim=*/0, /*descending=*/true));
  return plan;
}

constexpr StructureBuilder kBuilder{RowOfEachEdge, Transposed, WithSelfLoops, SelfLoopSources,
                                    Planned};

}  // namespace
}  // namespace gannet::internal::cuda

const gannet::internal::StructureBuilder* gannet::internal::gannet_cuda_structure() {
  return &cuda::kBuilder;
}
