#include "ops/merged_matrix.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/searchsorted.h>

#include "ops/dispatch.h"
#include "ops/segments.h"
#include "ops/structure.h"

namespace gannet::internal {

std::vector<at::Tensor> WithMergedMatrix(std::vector<at::Tensor> graph, int64_t num_columns) {
  graph.resize(kEntryOfEdge + 1);
  const int64_t rows = RowsOf(graph);
  const int64_t edges = EdgesOf(graph);
  if (edges == 0) return graph;

  // A cell is row * num_columns + column.
  const at::Tensor rows_of_edges =
      StructureFor(graph[kOffsets].device()).row_of_each_edge({graph[kOffsets], graph[kIndices]});
  const at::Tensor cells_of_edges =
      rows_of_edges.to(at::kLong).mul_(num_columns).add_(graph[kIndices]);
  const KeyGroups entries(cells_of_edges);
  const at::Tensor cells = at::arange(edges, cells_of_edges.options())
                               .add_(rows * num_columns)
                               .index_copy_(0, entries.group_of, cells_of_edges);
  const int64_t spare_rows = (edges + num_columns - 1) / num_columns;
  const at::Tensor first_cells = at::arange(rows + spare_rows + 1, cells.options()) * num_columns;

  graph[kMatrixOffsets] = at::searchsorted(cells, first_cells, /*out_int32=*/true);
  graph[kMatrixColumns] = cells.remainder(num_columns).to(at::kInt);
  graph[kEdgesByEntry] =
      graph[kEdges].defined() ? graph[kEdges].index_select(0, entries.order) : entries.order;
  graph[kEntryOffsets] = entries.offsets;
  graph[kEntryOfEdge] = entries.group_of;
  return graph;
}

}  // namespace gannet::internal
