#include "ops/cpu/layer_operators.h"

#include <ATen/ops/stack.h>

#include "ops/cpu/kernels.h"
#include "ops/operands.h"

namespace gannet::internal {
namespace {

// What the forward pass of InputAttention keeps.
enum KeptOnCpu : uint8_t { kBothProbes = kInputAttentionKept, kScoresOfEdges, kRowStatistics };

InputAttentionParams InputAttentionParamsOf(Operators::Graph graph, at::TensorList tensors,
                                            double negative_slope, const MaskParams& mask) {
  const at::Tensor& weight = tensors[kInputAttentionWeight];
  return {.graph = CsrOf(graph),
          .rows = RowsOf(graph),
          .heads = weight.size(1),
          .depth = weight.size(0),
          .width = weight.size(2),
          .negative_slope = static_cast<float>(negative_slope),
          .mask = mask,
          .input = Data(tensors[kInputAttentionInput]),
          .probes = Data(tensors[kBothProbes]),
          .edge_scores = Data(tensors[kInputAttentionEdgeScores]),
          .weight = Data(weight),
          .scores = Data(tensors[kScoresOfEdges]),
          .statistics = Data(tensors[kRowStatistics])};
}

}  // namespace

Operators::Outputs Scores(at::TensorList tensors, int64_t rows, Operators::Input ids,
                          int64_t stream, double rate) {
  const at::Tensor& input = tensors[0];
  Operators::Outputs outputs{NewHostTensor({rows, input.size(1)}),
                             NewHostTensor({input.size(0), input.size(1)}),
                             rate > 0 ? NewHostTensor(input.sizes()) : at::Tensor()};
  const ScoreParams params = ScoreParamsOf(tensors, outputs, MaskOf(ids, stream, rate));
  ForRows(input.size(0), nullptr, 2 * params.heads * params.width, ScoreRows, params);
  return outputs;
}

Operators::Outputs ScoresBackward(at::TensorList tensors, at::TensorList grads,
                                  Operators::Input ids, int64_t stream, double rate) {
  ScoreParams params = ScoreParamsOf(tensors, grads, MaskOf(ids, stream, rate));
  const at::Tensor input_grad = NewHostTensor(tensors[0].sizes());
  const at::Tensor partials =
      NewHostTensor({Chunks(params.rows[1]), 2, params.heads, params.width});
  params.input_grad = Data(input_grad);
  params.attention_grads = Data(partials);
  ForRows(partials.size(0), nullptr, kRowsInAChunk * params.heads * params.width,
          ScoreBackwardChunks, params);
  const at::Tensor sums = SumChunks(partials);
  return {input_grad, sums[0], sums[1]};
}

Operators::Outputs AttendToInputs(Operators::Graph graph, at::TensorList tensors,
                                  double negative_slope, Operators::Input ids, int64_t stream,
                                  double rate) {
  const at::Tensor& weight = tensors[kInputAttentionWeight];
  const int64_t rows = RowsOf(graph);
  const int64_t heads = weight.size(1);
  Operators::Outputs all = tensors.vec();
  all.push_back(
      at::stack({tensors[kInputAttentionRowProbe].t(), tensors[kInputAttentionColumnProbe].t()})
          .contiguous());
  all.push_back(NewHostTensor({EdgesOf(graph), heads}));
  all.push_back(NewHostTensor({rows, 2, heads}));
  InputAttentionParams params =
      InputAttentionParamsOf(graph, all, negative_slope, MaskOf(ids, stream, rate));
  params.output = Data(all.emplace_back(NewHostTensor({rows, heads, weight.size(2)})));
  ForRows(rows, params.graph.offsets, all[kBothProbes].numel(), InputAttentionForward, params);
  return {all.begin() + kInputAttentionKept, all.end()};
}

Operators::Outputs AttendToInputsBackward(Operators::Graph graph, Operators::Graph transpose,
                                          at::TensorList tensors, Operators::Input grad,
                                          double negative_slope, Operators::Input ids,
                                          int64_t stream, double rate) {
  InputAttentionParams params =
      InputAttentionParamsOf(graph, tensors, negative_slope, MaskOf(ids, stream, rate));
  const at::Tensor& weight = tensors[kInputAttentionWeight];
  const bool to_input = !transpose.empty();
  const bool to_edges = tensors[kInputAttentionEdgeScores].defined();
  const auto new_if = [](bool wanted, at::IntArrayRef shape) {
    return wanted ? NewHostTensor(shape) : at::Tensor();
  };
  const std::vector<int64_t> chunks =
      ChunkOffsets(params.graph, params.rows, params.RowsInAChunk());
  const at::Tensor transposed = weight.transpose(0, 2).contiguous();
  const at::Tensor partials =
      NewHostTensor({std::ssize(chunks) - 1, weight.numel() + tensors[kBothProbes].numel()});
  const at::Tensor scores_grad = new_if(to_input || to_edges, tensors[kScoresOfEdges].sizes());
  const at::Tensor edge_weights = new_if(to_input || to_edges, tensors[kScoresOfEdges].sizes());
  const at::Tensor sums_grad = new_if(to_input, {params.rows, params.heads, params.depth});
  const at::Tensor input_grad = new_if(to_input, tensors[kInputAttentionInput].sizes());
  params.weight = Data(transposed);
  params.output_grad = Data(grad);
  params.parameter_grads = Data(partials);
  params.scores_grad = Data(scores_grad);
  params.edge_weights = Data(edge_weights);
  params.sums_grad = Data(sums_grad);
  params.input_grad = Data(input_grad);
  const int64_t flat = params.heads * params.depth;
  ForRows(partials.size(0), chunks.data(), 2 * flat, InputAttentionBackwardChunks, params);
  if (to_input) {
    params.transpose = CsrOf(transpose);
    ForRows(input_grad.size(0), params.transpose.offsets, flat, InputAttentionBackwardColumns,
            params);
  }
  const at::Tensor sums = SumChunks(partials);
  const at::Tensor of_probes =
      sums.slice(0, weight.numel()).view_as(tensors[kBothProbes]).transpose(1, 2).contiguous();
  return {input_grad, sums.slice(0, 0, weight.numel()).view_as(weight), of_probes[0], of_probes[1],
          to_edges ? scores_grad : at::Tensor()};
}

}  // namespace gannet::internal
