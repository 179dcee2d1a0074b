#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/searchsorted.h>
#include <ATen/ops/where.h>

#include "ops/segments.h"
#include "ops/structure.h"

namespace gannet::internal {
namespace {

at::Tensor SearchRows(const Pattern& graph) {
  return SegmentOfEach(graph.offsets, graph.num_edges()).to(at::kInt);
}

std::vector<at::Tensor> TransposeBySorting(const Pattern& graph) {
  const auto [columns, edges] =
      graph.columns.sort(/*stable=*/true, /*dim=*/0, /*descending=*/false);
  return {at::searchsorted(columns, at::arange(graph.num_columns + 1, columns.options())),
          SearchRows(graph).index_select(0, edges), edges.to(at::kInt)};
}

// The edges that are no loops, which are the ones kept when each row gets a new loop.
struct KeptEdges {
  explicit KeptEdges(const Pattern& graph)
      : count(graph.num_edges() - graph.loops),
        rows(SegmentOfEach(graph.offsets, graph.num_edges())),
        kept(graph.columns.ne(rows)),
        before_edge(OffsetsOf(kept)),
        before_row(before_edge.index_select(0, graph.offsets)),
        looped_offsets(before_row + at::arange(before_row.numel(), before_row.options())) {}

  int64_t count;
  at::Tensor rows;  // Of every edge, like `kept`.
  at::Tensor kept;
  // How many are kept before each edge, and before each row. Both end with `count`.
  at::Tensor before_edge;
  at::Tensor before_row;
  at::Tensor looped_offsets;
};

Pattern ScatterAmongLoops(const Pattern& graph) {
  const KeptEdges edges(graph);
  // Every entry starts as a loop. An old loop is written onto the new one, which changes nothing.
  const at::Tensor columns =
      SegmentOfEach(edges.looped_offsets, edges.count + graph.num_rows()).to(at::kInt);
  const at::Tensor before = at::where(edges.kept, edges.before_edge.slice(0, 0, -1),
                                      edges.before_row.index_select(0, edges.rows + 1));
  columns.index_copy_(0, before + edges.rows, graph.columns);
  return {edges.looped_offsets, columns, graph.num_columns, graph.num_rows()};
}

// A row's kept edges are listed twice: one for each of themselves, and then all for its loop.
Pattern ScatterLoopSources(const Pattern& graph) {
  const KeptEdges edges(graph);
  const at::Tensor kept = SegmentOfEach(edges.before_edge, edges.count);
  const at::Tensor rows = edges.rows.index_select(0, kept);
  const at::Tensor numbers = at::arange(edges.count, kept.options());
  const at::Tensor sources = at::empty({2 * edges.count}, kept.options());
  sources.index_copy_(0, numbers + edges.before_row.index_select(0, rows), kept);
  sources.index_copy_(0, numbers + edges.before_row.index_select(0, rows + 1), kept);

  const int64_t starts = edges.count + graph.num_rows() + 1;
  const at::Tensor looped_rows = SegmentOfEach(edges.looped_offsets, starts);
  return {edges.before_row.index_select(0, looped_rows) + at::arange(starts, kept.options()) -
              looped_rows,
          sources.to(at::kInt), graph.num_edges()};
}

}  // namespace

const StructureBuilder& DeviceStructure() {
  static constexpr StructureBuilder kBuilder{SearchRows, TransposeBySorting, ScatterAmongLoops,
                                             ScatterLoopSources};
  return kBuilder;
}

}  // namespace gannet::internal
