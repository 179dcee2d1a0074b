// The dispatcher's operators on the CPU: they allocate the outputs, and share rows among threads.

#include "ops/cpu/operators.h"

#include <ATen/Parallel.h>

#include <algorithm>

#include "ops/cpu/kernels.h"
#include "ops/cpu/layer_operators.h"
#include "ops/dispatch.h"
#include "ops/operands.h"

namespace gannet::internal {
namespace {

using Graph = Operators::Graph;
using Input = Operators::Input;
using Outputs = Operators::Outputs;

template <class Params>
void Run(Graph graph, int64_t width, void (*kernel)(const Params&, int64_t, int64_t),
         const Params& params) {
  ForRows(RowsOf(graph), CsrOf(graph).offsets, width, kernel, params);
}

at::Tensor Like(Input tensor) { return tensor.defined() ? NewHostTensor(tensor.sizes()) : tensor; }

at::Tensor Drop(Input x, Input ids, int64_t stream, double rate) {
  at::Tensor output = Like(x);
  const DropoutParams params{Data(x), Data(output), x.numel() / x.size(0),
                             MaskOf(ids, stream, rate)};
  ForRows(x.size(0), nullptr, params.width, DropoutRows, params);
  return output;
}

at::Tensor DropEdges(Graph graph, Input x, bool by_column, Input ids, int64_t stream, double rate) {
  at::Tensor output = Like(x);
  const int64_t width = by_column ? 1 : x.size(1);
  Run(graph, width, EdgeDropoutRows,
      {CsrOf(graph), width, Data(x), Data(output), MaskOf(ids, stream, rate), by_column});
  return output;
}

at::Tensor AddEnds(Graph graph, Input row_values, Input column_values) {
  const int64_t width = row_values.size(1);
  at::Tensor output = NewHostTensor({EdgesOf(graph), width});
  Run(graph, width, EdgeAddRows,
      {CsrOf(graph), 1, width, 1, Data(row_values), Data(column_values), Data(output)});
  return output;
}

at::Tensor DotEnds(Graph graph, Input row_values, Input column_values) {
  const int64_t heads = row_values.size(1);
  const int64_t width = row_values.size(2);
  at::Tensor output = NewHostTensor({EdgesOf(graph), heads});
  Run(graph, heads * width, EdgeDotRows,
      {CsrOf(graph), heads, width, column_values.size(1), Data(row_values), Data(column_values),
       Data(output)});
  return output;
}

at::Tensor Softmax(Graph graph, Input scores) {
  at::Tensor output = Like(scores);
  Run(graph, scores.size(1), EdgeSoftmaxRows,
      {CsrOf(graph), scores.size(1), Data(scores), Data(output)});
  return output;
}

at::Tensor SumEdges(Graph graph, Input x) {
  at::Tensor output = NewHostTensor({RowsOf(graph), x.size(1)});
  Run(graph, x.size(1), SumEdgeRows, {CsrOf(graph), x.size(1), Data(x), Data(output)});
  return output;
}

at::Tensor WeightedSum(Graph graph, Input values, Input weights) {
  AggregateParams params = AggregateParamsOf(graph, values, weights);
  at::Tensor output = NewHostTensor({RowsOf(graph), params.heads, params.width});
  params.output = Data(output);
  Run(graph, params.heads * params.width, WeightedSumRows, params);
  return output;
}

at::Tensor SparseProduct(Graph graph, Input entries, Input dense) {
  at::Tensor output = NewHostTensor({RowsOf(graph), dense.size(1)});
  Run(graph, dense.size(1), SparseProductRows,
      {CsrOf(graph), 1, dense.size(1), 1, Data(dense), Data(entries), Data(output)});
  return output;
}

Outputs WeightedMax(Graph graph, Input values, Input weights) {
  AggregateParams params = AggregateParamsOf(graph, values, weights);
  const at::Tensor output = NewHostTensor({RowsOf(graph), params.heads, params.width});
  const at::Tensor winners = NewHostTensor(output.sizes(), at::kInt);
  params.output = Data(output);
  params.winners = Data<int32_t>(winners);
  Run(graph, params.heads * params.width, MaxRows, params);
  return {output, winners};
}

Outputs WeightedMaxBackward(Graph graph, Graph transpose, Input values, Input weights,
                            Input winners, Input grad) {
  Outputs grads{Like(values), Like(weights)};
  AggregateParams params = AggregateParamsOf(graph, values, weights);
  params.winners = Data<int32_t>(winners);
  params.transpose = CsrOf(transpose);
  params.output_grad = Data(grad);
  params.values_grad = Data(grads[0]);
  params.weights_grad = Data(grads[1]);
  Run(transpose, params.heads * params.width, MaxBackwardColumns, params);
  if (!weights.defined()) return grads;
  ForRows(RowsOf(graph), nullptr, params.heads * params.width, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t head = 0; head < params.heads; ++head) params.WriteMaxWeightGradients(row, head);
    }
  });
  return grads;
}

Outputs Gat(Graph graph, at::TensorList tensors, double negative_slope, Input ids, int64_t stream,
            double rate) {
  AttentionParams params =
      AttentionParamsOf(graph, tensors, negative_slope, MaskOf(ids, stream, rate));
  Outputs outputs{NewHostTensor({RowsOf(graph), params.heads, params.width}),
                  NewHostTensor({RowsOf(graph), 2, params.heads})};
  params.output = Data(outputs[0]);
  params.statistics = Data(outputs[1]);
  Run(graph, params.heads * params.width, AttentionForward, params);
  return outputs;
}

void BackwardInStretches(const AttentionParams& params, int64_t rows, int64_t columns) {
  constexpr int64_t kFloatsForAThread = int64_t{1} << 19;
  const int64_t most_entries = kFloatsForAThread * at::get_num_threads() / params.heads;
  const int64_t* offsets = params.transpose.offsets;
  for (int64_t first = 0, last = 0; first < columns; first = last) {
    last = std::lower_bound(offsets + first + 1, offsets + columns, offsets[first] + most_entries) -
           offsets;
    const int64_t entries = offsets[last] - offsets[first];
    const at::Tensor score_grads = NewHostTensor({entries, params.heads});
    const AttentionStretch stretch{params, offsets[first], offsets[last], Data(score_grads)};
    ForRows(last - first, offsets + first, params.heads * params.width,
            [&](int64_t begin, int64_t end) {
              AttentionBackwardColumns(stretch, first + begin, first + end);
            });
    ForRows(rows, nullptr, entries * params.heads / (rows + 1), AttentionAddToRows, stretch);
  }
}

Outputs GatBackward(Graph graph, Graph transpose, at::TensorList tensors, Input grad,
                    double negative_slope, Input ids, int64_t stream, double rate) {
  AttentionParams params =
      AttentionParamsOf(graph, tensors, negative_slope, MaskOf(ids, stream, rate));
  const int64_t rows = RowsOf(graph);
  Outputs grads;
  for (Input input : tensors.slice(0, kGatOutput)) grads.push_back(Like(input));
  const at::Tensor records = NewHostTensor({rows, 4, params.heads});
  const at::Tensor keys =
      params.mask.threshold != 0 ? NewHostTensor({rows}, at::kLong) : at::Tensor();
  SetGradients(grads, params);
  params.transpose = CsrOf(transpose);
  params.output_grad = Data(grad);
  params.row_records = Data(records);
  params.row_keys = Data<uint64_t>(keys);
  ForRows(rows, nullptr, params.heads * params.width, AttentionRecords, params);
  BackwardInStretches(params, rows, RowsOf(transpose));
  return grads;
}

}  // namespace

const Operators& CpuOperators() {
  static constexpr Operators kOperators{Drop,
                                        DropEdges,
                                        AddEnds,
                                        DotEnds,
                                        Softmax,
                                        SumEdges,
                                        WeightedSum,
                                        SparseProduct,
                                        WeightedMax,
                                        WeightedMaxBackward,
                                        Gat,
                                        GatBackward,
                                        Scores,
                                        ScoresBackward,
                                        AttendToInputs,
                                        AttendToInputsBackward};
  return kOperators;
}

}  // namespace gannet::internal
