#include "ops/cuda/layer_operators.h"

#include <ATen/ops/bmm.h>

namespace gannet::internal::cuda {
namespace {

// What the forward pass of InputAttention keeps.
enum KeptOnGpu : uint8_t { kRowScores = kInputAttentionKept, kColumnScores, kSums, kStatistics };

// Attention over the inputs, which all heads share. Its output is their sums.
AttentionParams SummingParams(Graph graph, at::TensorList tensors, double negative_slope,
                              const MaskParams& mask) {
  return AttentionParamsOf(
      graph,
      {tensors[kRowScores], tensors[kColumnScores], tensors[kInputAttentionEdgeScores],
       tensors[kInputAttentionInput].unsqueeze(1), tensors[kSums], tensors[kStatistics]},
      negative_slope, mask);
}

// For each head, x [rows, heads, depth] times its matrix of [heads, depth, width].
at::Tensor TimesEachHead(const Call& call, Input x, Input matrices) {
  at::Tensor output = call.New({x.size(0), x.size(1), matrices.size(2)});
  at::Tensor by_head = output.transpose(0, 1);
  at::bmm_out(by_head, x.transpose(0, 1), matrices);
  return output;
}

// [depth, heads, width], from the sums [rows, heads, depth] and the gradient [rows, heads, width].
at::Tensor WeightGradient(Input sums, Input grad) {
  // cuBLAS gives a batched product one block for each tile of its result, however many rows there
  // are. So a small result is taken from the plain product of every two heads, which fills the GPU.
  constexpr int64_t kFloatsThatFillAGpu = 1 << 17;
  const int64_t heads = sums.size(1);
  if (heads > 1 && heads * sums.size(2) * grad.size(2) >= kFloatsThatFillAGpu) {
    return sums.permute({1, 2, 0}).bmm(grad.transpose(0, 1)).transpose(0, 1).contiguous();
  }
  const at::Tensor pairs = sums.flatten(1).t().mm(grad.flatten(1));
  return pairs.view({heads, sums.size(2), heads, grad.size(2)})
      .diagonal(0, 0, 2)
      .transpose(1, 2)
      .contiguous();
}

}  // namespace

Outputs Scores(at::TensorList tensors, int64_t rows, Input ids, int64_t stream, double rate) {
  Input input = tensors[0];
  const Call call(input);
  Outputs outputs{call.New({rows, input.size(1)}), call.New({input.size(0), input.size(1)}),
                  rate > 0 ? call.Like(input) : at::Tensor()};
  ScoreForward(ScoreParamsOf(tensors, outputs, MaskOf(ids, stream, rate)));
  return outputs;
}

Outputs ScoresBackward(at::TensorList tensors, at::TensorList grads, Input ids, int64_t stream,
                       double rate) {
  const Call call(tensors[0]);
  ScoreParams params = ScoreParamsOf(tensors, grads, MaskOf(ids, stream, rate));
  const at::Tensor input_grad = call.Like(tensors[0]);
  const at::Tensor partials =
      call.New({ScoreChunks(params.rows[1]), 2, params.heads, params.width});
  params.input_grad = Data(input_grad);
  params.attention_grads = Data(partials);
  ScoreBackward(params);
  const at::Tensor sums = partials.sum(0);
  return {input_grad, sums[0], sums[1]};
}

Outputs AttendToInputs(Graph graph, at::TensorList tensors, double negative_slope, Input ids,
                       int64_t stream, double rate) {
  Input x = tensors[kInputAttentionInput];
  Input weight = tensors[kInputAttentionWeight];
  Call call(x);
  const int64_t rows = RowsOf(graph);
  const int64_t heads = weight.size(1);
  Outputs all = tensors.vec();
  all.push_back(x.narrow(0, 0, rows).mm(tensors[kInputAttentionRowProbe]));
  all.push_back(x.mm(tensors[kInputAttentionColumnProbe]));
  all.push_back(call.New({rows, heads, x.size(1)}));
  all.push_back(call.New({rows, 2, heads}));
  AttentionForward(SummingParams(graph, all, negative_slope, MaskOf(ids, stream, rate)),
                   call.WorkOn(graph, heads, x.size(1)));
  all.push_back(TimesEachHead(call, all[kSums], weight.transpose(0, 1)));
  return {all.begin() + kInputAttentionKept, all.end()};
}

Outputs AttendToInputsBackward(Graph graph, Graph transpose, at::TensorList tensors, Input grad,
                               double negative_slope, Input ids, int64_t stream, double rate) {
  Input weight = tensors[kInputAttentionWeight];
  Call call(grad);
  const int64_t depth = weight.size(0);
  const int64_t heads = weight.size(1);
  const bool to_input = !transpose.empty();
  const Work by_row = call.WorkOn(graph, heads);
  const at::Tensor sums_grad = TimesEachHead(call, grad, weight.permute({1, 2, 0}));
  const at::Tensor scores_grad = call.New({EdgesOf(graph), heads});
  const at::Tensor partials = call.New({ProbeChunks(by_row), 2, depth, heads});
  const at::Tensor input_grad = to_input ? call.Like(tensors[kInputAttentionInput]) : at::Tensor();

  InputGradientParams params{
      .attention = SummingParams(graph, tensors, negative_slope, MaskOf(ids, stream, rate)),
      .rows = RowsOf(graph),
      .probe_grads = Data(partials),
      .row_probe = Data(tensors[kInputAttentionRowProbe]),
      .column_probe = Data(tensors[kInputAttentionColumnProbe]),
      .edge_weights = to_input ? call.Scratch(scores_grad.numel()) : nullptr,
      .input_grad = Data(input_grad)};
  params.attention.output_grad = Data(sums_grad);
  params.attention.edge_scores_grad = Data(scores_grad);
  InputAttentionToScores(params, by_row);
  if (to_input) {
    params.attention.transpose = CsrOf(transpose);
    params.attention.row_scores_grad = call.Scratch(params.rows * heads);
    InputAttentionToInput(params, by_row, call.WorkOn(transpose, 1, depth));
  }
  const at::Tensor of_probes = partials.sum(0);
  return {input_grad, WeightGradient(tensors[kSums], grad), of_probes[0], of_probes[1],
          tensors[kInputAttentionEdgeScores].defined() ? scores_grad : at::Tensor()};
}

}  // namespace gannet::internal::cuda
