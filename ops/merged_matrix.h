#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace gannet::internal {

// The graph, which is the first three of GraphPart, with the parts from kMatrixOffsets on.
//
// cuSPARSE takes no row that names a column twice, so the repeats of an edge become one entry. A
// device cannot tell how many there are without being waited for. The matrix therefore still has an
// entry for each edge: those left over are zeros, in spare rows after the graph's own.
std::vector<at::Tensor> WithMergedMatrix(std::vector<at::Tensor> graph, int64_t num_columns);

}  // namespace gannet::internal
