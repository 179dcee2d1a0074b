// The attention operators: their checks, their gradients, and their twins composed of parts.

#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/stack.h>

#include "ops/adjacency_state.h"
#include "ops/cpu/kernels.h"
#include "ops/gatv2.h"
#include "ops/input_attention.h"
#include "ops/node_passes.h"
#include "ops/operands.h"
#include "ops/saved.h"

namespace gannet {
namespace internal {
namespace {

struct Settings {
  template <class Options>
  Settings(const Adjacency& graph, const Options& options)
      : adjacency(graph),
        negative_slope(options.negative_slope),
        mask(options.dropout, Purpose::kAttentionDropout, graph.num_rows(), graph.device()) {}

  Adjacency adjacency;
  double negative_slope;
  Mask mask;
};

struct GatFunction : torch::autograd::Function<GatFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& row_scores,
                            const at::Tensor& column_scores,
                            const std::optional<at::Tensor>& edge_scores, const at::Tensor& values,
                            const Settings& settings) {
    variable_list tensors{row_scores, column_scores, edge_scores.value_or(at::Tensor()), values};
    const Mask& mask = settings.mask;
    for (at::Tensor& output :
         Dispatch().gat(Rows(settings.adjacency), tensors, settings.negative_slope, mask.ids,
                        mask.stream, mask.rate)) {
      tensors.push_back(std::move(output));
    }
    Save(context, settings);
    context->save_for_backward(tensors);
    return tensors[kGatOutput];
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_grads) {
    const auto& [adjacency, negative_slope, mask] = Restore<Settings>(context);
    const variable_list tensors = context->get_saved_variables();
    const bool to_values = tensors[kGatValues].requires_grad();
    variable_list grads = Dispatch().gat_backward(Rows(adjacency), Transpose(adjacency), tensors,
                                                  output_grads[0].contiguous(), to_values,
                                                  negative_slope, mask.ids, mask.stream, mask.rate);
    if (to_values) grads[kGatValues] = SumToHeads(grads[kGatValues], tensors[kGatValues]);
    grads.emplace_back();
    return grads;
  }
};

struct InputAttentionFunction : torch::autograd::Function<InputAttentionFunction> {
  enum Slot : uint8_t { kInput, kWeight, kProbes, kEdgeScores, kScores, kStatistics };

  static InputAttentionParams ParamsFor(const Settings& settings, const variable_list& tensors) {
    return {.graph = CsrOf(Rows(settings.adjacency)),
            .rows = settings.adjacency.num_rows(),
            .heads = tensors[kWeight].size(1),
            .depth = tensors[kWeight].size(0),
            .width = tensors[kWeight].size(2),
            .negative_slope = static_cast<float>(settings.negative_slope),
            .mask = settings.mask.params(),
            .input = Data(tensors[kInput]),
            .probes = Data(tensors[kProbes]),
            .edge_scores = Data(tensors[kEdgeScores]),
            .weight = Data(tensors[kWeight]),
            .scores = Data(tensors[kScores]),
            .statistics = Data(tensors[kStatistics])};
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight,
                            const at::Tensor& probes, const std::optional<at::Tensor>& edge_scores,
                            const Settings& settings) {
    const int64_t rows = settings.adjacency.num_rows();
    const int64_t heads = weight.size(1);
    const variable_list tensors{x,
                                weight,
                                probes,
                                edge_scores.value_or(at::Tensor()),
                                NewHostTensor({settings.adjacency.num_edges(), heads}),
                                NewHostTensor({rows, 2, heads})};
    InputAttentionParams params = ParamsFor(settings, tensors);
    at::Tensor output = NewHostTensor({rows, heads, params.width});
    params.output = Data(output);
    ForRows(rows, params.graph.offsets, probes.numel(), InputAttentionForward, params);
    Save(context, settings);
    context->save_for_backward(tensors);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_grads) {
    const auto& settings = Restore<Settings>(context);
    const variable_list tensors = context->get_saved_variables();
    InputAttentionParams params = ParamsFor(settings, tensors);
    const bool to_input = context->needs_input_grad(kInput);
    const bool to_edges = tensors[kEdgeScores].defined();
    const auto new_if = [](bool wanted, at::IntArrayRef shape) {
      return wanted ? NewHostTensor(shape) : at::Tensor();
    };
    const std::vector<int64_t> chunks =
        ChunkOffsets(params.graph, params.rows, params.RowsInAChunk());
    const int64_t weights = tensors[kWeight].numel();
    const at::Tensor grad = output_grads[0].contiguous();
    const at::Tensor transposed = tensors[kWeight].transpose(0, 2).contiguous();
    const at::Tensor partials =
        NewHostTensor({std::ssize(chunks) - 1, weights + tensors[kProbes].numel()});
    const at::Tensor scores_grad = new_if(to_input || to_edges, tensors[kScores].sizes());
    const at::Tensor edge_weights = new_if(to_input || to_edges, tensors[kScores].sizes());
    const at::Tensor sums_grad = new_if(to_input, {params.rows, params.heads, params.depth});
    const at::Tensor input_grad = new_if(to_input, tensors[kInput].sizes());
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
      params.transpose = CsrOf(Transpose(settings.adjacency));
      ForRows(input_grad.size(0), params.transpose.offsets, flat, InputAttentionBackwardColumns,
              params);
    }
    const at::Tensor sums = SumChunks(partials);
    return {input_grad,
            sums.slice(0, 0, weights).view_as(tensors[kWeight]),
            sums.slice(0, weights).view_as(tensors[kProbes]),
            to_edges ? scores_grad : at::Tensor(),
            {}};
  }
};

struct GatV2Function : torch::autograd::Function<GatV2Function> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& row_values,
                            const at::Tensor& column_values, const at::Tensor& attention,
                            const Settings& settings) {
    const auto& [adjacency, negative_slope, mask] = settings;
    const auto [output, statistics] =
        FusedGatV2{adjacency, negative_slope, mask, row_values, column_values, attention}.Forward();
    Save(context, settings);
    context->save_for_backward({row_values, column_values, attention, output, statistics});
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_grads) {
    const auto& [adjacency, negative_slope, mask] = Restore<Settings>(context);
    const variable_list saved = context->get_saved_variables();
    const auto [of_rows, of_columns, of_attention] =
        FusedGatV2{adjacency, negative_slope, mask, saved[0], saved[1], saved[2]}.Backward(
            saved[3], saved[4], output_grads[0].contiguous());
    return {of_rows, of_columns, of_attention, {}};
  }
};

// Undefined if there are none.
at::Tensor EdgeScores(const Adjacency& adjacency, const GatAttentionOptions& options,
                      Dimension heads) {
  if (!options.edge_scores.defined()) return {};
  return EdgeOperand("GatAttention: edge_scores", options.edge_scores, adjacency, {heads});
}

// Returns the edge scores, if there are any.
at::Tensor CheckScores(const Adjacency& adjacency, const at::Tensor& row_scores,
                       const at::Tensor& column_scores, const GatAttentionOptions& options,
                       Dimension heads) {
  CheckOperand("GatAttention: row_scores", row_scores, adjacency.device(),
               {{"rows", adjacency.num_rows()}, heads});
  heads.size = row_scores.size(1);
  CheckOperand("GatAttention: column_scores", column_scores, adjacency.device(),
               {{"columns", adjacency.num_columns()}, heads});
  return EdgeScores(adjacency, options, heads);
}

// Returns the edge values, if there are any.
at::Tensor CheckGatV2(const Adjacency& adjacency, const at::Tensor& row_values,
                      const at::Tensor& column_values, const at::Tensor& attention,
                      const GatV2AttentionOptions& options) {
  const at::Device device = adjacency.device();
  CheckOperand("GatV2Attention: attention", attention, device, {{"heads"}, {"width"}});
  const Dimension heads{"heads", attention.size(0)};
  const Dimension width{"width", attention.size(1)};
  CheckOperand("GatV2Attention: row_values", row_values, device,
               {{"rows", adjacency.num_rows()}, heads, width});
  CheckOperand("GatV2Attention: column_values", column_values, device,
               {{"columns", adjacency.num_columns()}, heads, width});
  if (!options.edge_values.defined()) return {};
  return EdgeOperand("GatV2Attention: edge_values", options.edge_values, adjacency, {heads, width});
}

at::Tensor LeakySum(const Adjacency& adjacency, const at::Tensor& rows, const at::Tensor& columns,
                    const at::Tensor& edges, double negative_slope) {
  const at::Tensor ends = EdgeAdd(adjacency, rows, columns);
  return at::leaky_relu(edges.defined() ? ends.add(edges) : ends, negative_slope);
}

// The fused kernel sums the inputs, which all heads share, and those sums are projected.
at::Tensor InputAttentionOnGpu(const Adjacency& adjacency, const at::Tensor& x,
                               const at::Tensor& weight, const at::Tensor& row_probe,
                               const at::Tensor& column_probe, const GatAttentionOptions& options) {
  const at::Tensor row_scores = x.narrow(0, 0, adjacency.num_rows()).mm(row_probe);
  const at::Tensor sums =
      GatFunction::apply(row_scores, x.mm(column_probe),
                         IfDefined(EdgeScores(adjacency, options, {"heads", weight.size(1)})),
                         x.contiguous().unsqueeze(1), Settings(adjacency, options));
  return sums.transpose(0, 1).bmm(weight.transpose(0, 1)).transpose(0, 1).contiguous();
}

}  // namespace

at::Tensor InputAttention(const Adjacency& adjacency, const at::Tensor& x, const at::Tensor& weight,
                          const at::Tensor& row_probe, const at::Tensor& column_probe,
                          const GatAttentionOptions& options) {
  if (TakesCudaPaths(x.device())) {
    return InputAttentionOnGpu(adjacency, x, weight, row_probe, column_probe, options);
  }
  return InputAttentionFunction::apply(
      x.contiguous(), weight.contiguous(),
      at::stack({row_probe.t(), column_probe.t()}).contiguous(),
      IfDefined(EdgeScores(adjacency, options, {"heads", weight.size(1)})),
      Settings(adjacency, options));
}

}  // namespace internal

at::Tensor GatAttention(const Adjacency& adjacency, const at::Tensor& row_scores,
                        const at::Tensor& column_scores, const at::Tensor& values,
                        const GatAttentionOptions& options) {
  internal::CheckOperand("GatAttention: values", values, adjacency.device(),
                         {{"columns", adjacency.num_columns()}, {"heads"}, {"width"}});
  const at::Tensor edge_scores = internal::CheckScores(adjacency, row_scores, column_scores,
                                                       options, {"heads", values.size(1)});
  return internal::GatFunction::apply(row_scores.contiguous(), column_scores.contiguous(),
                                      internal::IfDefined(edge_scores), values.contiguous(),
                                      internal::Settings(adjacency, options));
}

at::Tensor GatAttentionWeights(const Adjacency& adjacency, const at::Tensor& row_scores,
                               const at::Tensor& column_scores,
                               const GatAttentionOptions& options) {
  const at::Tensor edge_scores =
      internal::CheckScores(adjacency, row_scores, column_scores, options, {"heads"});
  const at::Tensor scores =
      internal::LeakySum(adjacency, row_scores, column_scores, edge_scores, options.negative_slope);
  return EdgeDropout(adjacency, EdgeSoftmax(adjacency, scores), options.dropout);
}

at::Tensor GatV2Attention(const Adjacency& adjacency, const at::Tensor& row_values,
                          const at::Tensor& column_values, const at::Tensor& attention,
                          const GatV2AttentionOptions& options) {
  if (options.edge_values.defined() || internal::TakesCudaPaths(adjacency.device())) {
    return Aggregate(
        adjacency, column_values,
        GatV2AttentionWeights(adjacency, row_values, column_values, attention, options));
  }
  internal::CheckGatV2(adjacency, row_values, column_values, attention, options);
  return internal::GatV2Function::apply(row_values.contiguous(), column_values.contiguous(),
                                        attention.contiguous(),
                                        internal::Settings(adjacency, options));
}

at::Tensor GatV2AttentionWeights(const Adjacency& adjacency, const at::Tensor& row_values,
                                 const at::Tensor& column_values, const at::Tensor& attention,
                                 const GatV2AttentionOptions& options) {
  const at::Tensor edge_values =
      internal::CheckGatV2(adjacency, row_values, column_values, attention, options);
  const at::Tensor scores = internal::ScoreHeads(
      internal::LeakySum(adjacency, row_values, column_values, edge_values, options.negative_slope),
      attention);
  return EdgeDropout(adjacency, EdgeSoftmax(adjacency, scores), options.dropout);
}

}  // namespace gannet
