// The dispatcher's operators on CUDA.

#include "ops/cuda/call.h"
#include "ops/cuda/layer_operators.h"
#include "ops/cuda_library.h"
#include "ops/segments.h"

namespace gannet::internal::cuda {
namespace {

at::Tensor Drop(Input x, Input ids, int64_t stream, double rate) {
  const Call call(x);
  at::Tensor output = call.Like(x);
  Dropout({Data(x), Data(output), x.numel() / x.size(0), MaskOf(ids, stream, rate)}, x.size(0));
  return output;
}

at::Tensor DropEdges(Graph graph, Input x, bool by_column, Input ids, int64_t stream, double rate) {
  Call call(x);
  at::Tensor output = call.Like(x);
  EdgeDropout({CsrOf(graph), by_column ? 1 : x.size(1), Data(x), Data(output),
               MaskOf(ids, stream, rate), by_column},
              call.WorkOn(graph));
  return output;
}

at::Tensor AddEnds(Graph graph, Input row_values, Input column_values) {
  Call call(row_values);
  const int64_t width = row_values.size(1);
  at::Tensor output = call.New({EdgesOf(graph), width});
  EdgeAdd({CsrOf(graph), 1, width, 1, Data(row_values), Data(column_values), Data(output)},
          call.WorkOn(graph));
  return output;
}

at::Tensor Softmax(Graph graph, Input scores) {
  Call call(scores);
  const int64_t heads = scores.size(1);
  at::Tensor output = call.Like(scores);
  EdgeSoftmax({CsrOf(graph), heads, Data(scores), Data(output)}, call.WorkOn(graph, heads),
              call.Scratch(RowsOf(graph) * 2 * heads));
  return output;
}

at::Tensor SumRows(Graph graph, Input x) {
  Call call(x);
  at::Tensor output = call.New({RowsOf(graph), x.size(1)});
  SumEdges({CsrOf(graph), x.size(1), Data(x), Data(output)}, call.WorkOn(graph, x.size(1)));
  return output;
}

// cuSPARSE takes one head at a time, and every array that it is given here starts on 16 bytes.

// One head of x [nodes, heads or 1, width]: in place where it is aligned, and otherwise a copy.
class Head {
 public:
  Head(Input x, int64_t head) : original_(x.select(1, x.size(1) == 1 ? 0 : head)) {
    const bool aligned = reinterpret_cast<uintptr_t>(x.data_ptr()) % 16 == 0 &&
                         (x.size(1) == 1 || x.size(2) % 4 == 0);
    tensor_ = aligned ? original_ : original_.clone(at::MemoryFormat::Contiguous);
    stride_ = x.size(2) * (aligned ? x.size(1) : 1);
  }

  DenseView View() const { return {Data(tensor_), tensor_.size(0), tensor_.size(1), stride_}; }
  void WriteBack() const {
    if (!tensor_.is_same(original_)) original_.copy_(tensor_);
  }

 private:
  at::Tensor original_;
  at::Tensor tensor_;
  int64_t stride_;
};

// A graph with edges, as a merged matrix for each head.
struct Matrices {
  Matrices(const Call& call, Graph merged, int64_t heads, int64_t num_columns)
      : graph(merged),
        rows(graph[kMatrixOffsets].numel() - 1),
        columns(num_columns),
        entries(call.Zeros({heads, (EdgesOf(graph) + 3) / 4 * 4}).narrow(1, 0, EdgesOf(graph))) {}

  SparseView View(int64_t head) const {
    return {rows,
            columns,
            EdgesOf(graph),
            Data<int32_t>(graph[kMatrixOffsets]),
            Data<int32_t>(graph[kMatrixColumns]),
            Data(entries[head])};
  }

  Graph graph;
  int64_t rows;  // With the spare ones.
  int64_t columns;
  at::Tensor entries;  // [heads, edges]
};

at::Tensor DotEnds(Graph graph, Input row_values, Input column_values) {
  const Call call(row_values);
  const int64_t heads = row_values.size(1);
  if (EdgesOf(graph) == 0) return call.New({0, heads});
  const Matrices matrices(call, graph, heads, column_values.size(0));
  const at::Tensor left = call.Zeros({matrices.rows, heads, row_values.size(2)});
  left.narrow(0, 0, RowsOf(graph)).copy_(row_values);
  for (int64_t head = 0; head < heads; ++head) {
    SampledProduct(Head(left, head).View(), Head(column_values, head).View(), matrices.View(head),
                   Call(row_values).Allocator());
  }
  return matrices.entries.t().index_select(0, graph[kEntryOfEdge]).contiguous();
}

at::Tensor WeightedSum(Graph graph, Input values, Input weights) {
  const Call call(values);
  const int64_t heads = AggregateParamsOf(graph, values, weights).heads;
  const int64_t width = values.size(2);
  if (EdgesOf(graph) == 0) return call.Zeros({RowsOf(graph), heads, width});
  const Matrices matrices(call, graph, heads, values.size(0));
  matrices.entries.copy_(weights.defined()
                             ? SumsOfGroups(weights, graph[kEdgesByEntry], graph[kEntryOffsets]).t()
                             : graph[kEntryOffsets].diff());
  const at::Tensor output = call.Zeros({matrices.rows, heads, width});
  for (int64_t head = 0; head < heads; ++head) {
    const Head sums(output, head);
    SparseTimesDense(matrices.View(head), Head(values, head).View(), sums.View(),
                     Call(values).Allocator());
    sums.WriteBack();
  }
  // Not a view, which autograd would let no caller change in place.
  return output.resize_({RowsOf(graph), heads, width});
}

at::Tensor SparseProduct(Graph graph, Input entries, Input dense) {
  return WeightedSum(graph, dense.unsqueeze(1), entries.unsqueeze(1)).squeeze_(1);
}

Outputs WeightedMax(Graph graph, Input values, Input weights) {
  const Call call(values);
  AggregateParams params = AggregateParamsOf(graph, values, weights);
  const at::Tensor output = call.New({RowsOf(graph), params.heads, params.width});
  const at::Tensor winners = call.New(output.sizes(), at::kInt);
  params.output = Data(output);
  params.winners = Data<int32_t>(winners);
  Maximum(params, RowsOf(graph));
  return {output, winners};
}

Outputs WeightedMaxBackward(Graph graph, Graph transpose, Input values, Input weights,
                            Input winners, Input grad) {
  const Call call(values);
  Outputs grads{call.Like(values), call.Like(weights)};
  AggregateParams params = AggregateParamsOf(graph, values, weights);
  params.winners = Data<int32_t>(winners);
  params.transpose = CsrOf(transpose);
  params.output_grad = Data(grad);
  params.values_grad = Data(grads[0]);
  params.weights_grad = Data(grads[1]);
  MaximumBackward(params, RowsOf(graph), RowsOf(transpose));
  return grads;
}

Outputs Gat(Graph graph, at::TensorList tensors, double negative_slope, Input ids, int64_t stream,
            double rate) {
  Call call(tensors[kGatValues]);
  AttentionParams params =
      AttentionParamsOf(graph, tensors, negative_slope, MaskOf(ids, stream, rate));
  Outputs outputs{call.New({RowsOf(graph), params.heads, params.width}),
                  call.New({RowsOf(graph), 2, params.heads})};
  params.output = Data(outputs[0]);
  params.statistics = Data(outputs[1]);
  AttentionForward(params, call.WorkOn(graph, params.heads, params.width));
  return outputs;
}

Outputs GatBackward(Graph graph, Graph transpose, at::TensorList tensors, Input grad,
                    double negative_slope, Input ids, int64_t stream, double rate) {
  Call call(grad);
  AttentionParams params =
      AttentionParamsOf(graph, tensors, negative_slope, MaskOf(ids, stream, rate));
  const int64_t rows = RowsOf(graph);
  Outputs grads;
  for (Input input : tensors.slice(0, kGatOutput)) grads.push_back(call.Like(input));
  SetGradients(grads, params);
  if (!grads[kGatEdgeScores].defined()) {
    params.edge_scores_grad = call.Scratch(EdgesOf(graph) * params.heads);
  }
  params.transpose = CsrOf(transpose);
  params.output_grad = Data(grad);
  params.row_records = call.Scratch(4 * rows * params.heads);
  if (params.mask.threshold != 0) params.row_keys = call.Scratch<uint64_t>(rows);
  AttentionBackward(params, rows, call.WorkOn(graph, params.heads),
                    call.WorkOn(transpose, params.heads, params.width));
  return grads;
}

constexpr Operators kOperators{Drop,
                               DropEdges,
                               AddEnds,
                               DotEnds,
                               Softmax,
                               SumRows,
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

}  // namespace
}  // namespace gannet::internal::cuda

const gannet::internal::Operators* gannet::internal::gannet_cuda_operators() {
  return &cuda::kOperators;
}
