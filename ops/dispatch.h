#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "ops/cpu_device.h"
#include "ops/params.h"

namespace gannet::internal {

// A graph as the dispatcher carries it: a list of tensors in this order. Only CUDA has those after
// kEdges, and each of its operators gets either a plan or a merged matrix.
enum GraphPart : uint8_t {
  kOffsets,
  kIndices,
  kEdges,
  // See plan.h.
  kTasks,
  kSplitRows,
  // See merged_matrix.h.
  kMatrixOffsets,
  kMatrixColumns,
  kEdgesByEntry,  // With the next, as SumsOfGroups takes them.
  kEntryOffsets,
  kEntryOfEdge,
};

// What a device must provide; they are registered with PyTorch's dispatcher as gannet::NAME. The
// operands are checked and contiguous, an absent one is undefined, and none of these has a
// gradient. `ids`, `stream` and `rate` are a dropout mask. edge_dot, weighted_sum and
// sparse_product take their graph as a Matrix.
struct Operators {
  using Graph = at::TensorList;
  using Input = const at::Tensor&;
  using Outputs = std::vector<at::Tensor>;

  at::Tensor (*dropout)(Input x, Input ids, int64_t stream, double rate);
  at::Tensor (*edge_dropout)(Graph graph, Input x, bool by_column, Input ids, int64_t stream,
                             double rate);
  // On [rows, width] and, unless it is absent, [columns, width].
  at::Tensor (*edge_add)(Graph graph, Input row_values, Input column_values);
  at::Tensor (*edge_dot)(Graph graph, Input row_values, Input column_values);
  at::Tensor (*edge_softmax)(Graph graph, Input scores);
  // From [edges, width] to [rows, width].
  at::Tensor (*sum_edges)(Graph graph, Input x);
  at::Tensor (*weighted_sum)(Graph graph, Input values, Input weights);
  // The graph with `entries` [edges], many of which may be 0, times dense [columns, width].
  at::Tensor (*sparse_product)(Graph graph, Input entries, Input dense);
  // The output and the winning edges.
  Outputs (*weighted_max)(Graph graph, Input values, Input weights);
  // The gradients of the values and the weights.
  Outputs (*weighted_max_backward)(Graph graph, Graph transpose, Input values, Input weights,
                                   Input winners, Input grad);
  // From the tensors up to kGatValues, to the next two.
  Outputs (*gat)(Graph graph, at::TensorList tensors, double negative_slope, Input ids,
                 int64_t stream, double rate);
  // From all the tensors, to the gradients of those up to kGatValues.
  Outputs (*gat_backward)(Graph graph, Graph transpose, at::TensorList tensors, Input grad,
                          double negative_slope, Input ids, int64_t stream, double rate);
  // From the first three arguments of ScoreHeads to its results. Without dropout, the values are
  // absent.
  Outputs (*score_heads)(at::TensorList tensors, int64_t rows, Input ids, int64_t stream,
                         double rate);
  // From the gradients of those results to those of the tensors.
  Outputs (*score_heads_backward)(at::TensorList tensors, at::TensorList grads, Input ids,
                                  int64_t stream, double rate);
  // From the tensors before kInputAttentionKept to those that the device keeps, and then the
  // output.
  Outputs (*input_attention)(Graph graph, at::TensorList tensors, double negative_slope, Input ids,
                             int64_t stream, double rate);
  // From the same tensors and the kept ones, to the gradients of the former. With an empty
  // `transpose`, that of the input is absent.
  Outputs (*input_attention_backward)(Graph graph, Graph transpose, at::TensorList tensors,
                                      Input grad, double negative_slope, Input ids, int64_t stream,
                                      double rate);
};

// An edge's score is its ends' inputs times the two probes [depth, heads], plus its own.
enum InputAttentionTensor : uint8_t {
  kInputAttentionInput,
  kInputAttentionWeight,
  kInputAttentionRowProbe,
  kInputAttentionColumnProbe,
  kInputAttentionEdgeScores,
  kInputAttentionKept,
};

enum GatTensor : uint8_t {
  kGatRowScores,
  kGatColumnScores,
  kGatEdgeScores,
  kGatValues,
  kGatOutput,
  kGatStatistics,
};

// Each of these goes through the dispatcher, to the operands' device.
const Operators& Dispatch();

// From the dispatcher's arguments to a kernel's.

template <class T = float>
T* Data(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<T*>(tensor.data_ptr()) : nullptr;
}

inline int64_t RowsOf(at::TensorList graph) { return graph[kOffsets].numel() - 1; }
inline int64_t EdgesOf(at::TensorList graph) { return graph[kIndices].numel(); }

inline Csr CsrOf(at::TensorList graph) {
  return {Data<int64_t>(graph[kOffsets]), Data<int32_t>(graph[kIndices]),
          Data<int32_t>(graph[kEdges])};
}

inline MaskParams MaskOf(const at::Tensor& ids, int64_t stream, double rate) {
  return {static_cast<uint32_t>(rate * 0x1p32), static_cast<float>(1 / (1 - rate)),
          static_cast<uint64_t>(stream), Data<int64_t>(ids)};
}

inline AggregateParams AggregateParamsOf(at::TensorList graph, const at::Tensor& values,
                                         const at::Tensor& weights) {
  return {.graph = CsrOf(graph),
          .heads = (weights.defined() ? weights : values).size(1),
          .width = values.size(2),
          .value_heads = values.size(1),
          .values = Data(values),
          .weights = Data(weights)};
}

inline AttentionParams AttentionParamsOf(at::TensorList graph, at::TensorList tensors,
                                         double negative_slope, const MaskParams& mask) {
  const bool backward = tensors.size() > kGatOutput;
  return {.graph = CsrOf(graph),
          .heads = tensors[kGatRowScores].size(1),
          .width = tensors[kGatValues].size(2),
          .value_heads = tensors[kGatValues].size(1),
          .negative_slope = static_cast<float>(negative_slope),
          .mask = mask,
          .row_scores = Data(tensors[kGatRowScores]),
          .column_scores = Data(tensors[kGatColumnScores]),
          .edge_scores = Data(tensors[kGatEdgeScores]),
          .values = Data(tensors[kGatValues]),
          .output = backward ? Data(tensors[kGatOutput]) : nullptr,
          .statistics = backward ? Data(tensors[kGatStatistics]) : nullptr};
}

// `results` are the outputs of score_heads, or their gradients.
inline ScoreParams ScoreParamsOf(at::TensorList tensors, at::TensorList results,
                                 const MaskParams& mask) {
  return {.rows = {results[0].size(0), results[1].size(0)},
          .heads = tensors[1].size(0),
          .width = tensors[1].size(1),
          .mask = mask,
          .input = Data(tensors[0]),
          .attention = {Data(tensors[1]), Data(tensors[2])},
          .scores = {Data(results[0]), Data(results[1])},
          .values = Data(results[2])};
}

inline void SetGradients(at::TensorList grads, AttentionParams& params) {
  params.row_scores_grad = Data(grads[kGatRowScores]);
  params.column_scores_grad = Data(grads[kGatColumnScores]);
  params.edge_scores_grad = Data(grads[kGatEdgeScores]);
  params.values_grad = Data(grads[kGatValues]);
}

}  // namespace gannet::internal
