// The attention operators: their checks, their gradients, and their twins composed of parts.

#include <ATen/ops/leaky_relu.h>

#include "ops/adjacency_state.h"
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
    variable_list grads = Dispatch().gat_backward(
        Rows(adjacency), Transpose(adjacency), context->get_saved_variables(),
        output_grads[0].contiguous(), negative_slope, mask.ids, mask.stream, mask.rate);
    grads.emplace_back();
    return grads;
  }
};

// (x W) a = x (W a), so the scores come from two probes W a, and no column need be projected.
struct InputAttentionFunction : torch::autograd::Function<InputAttentionFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight,
                            const at::Tensor& self, const at::Tensor& neighbor,
                            const std::optional<at::Tensor>& edge_scores,
                            const Settings& settings) {
    const auto& [adjacency, negative_slope, mask] = settings;
    const variable_list probes =
        Dispatch().score_heads({weight, self, neighbor}, weight.size(0), {}, 0, 0);
    variable_list tensors{x, weight, probes[0], probes[1], edge_scores.value_or(at::Tensor())};
    const variable_list results = Dispatch().input_attention(
        Rows(adjacency), tensors, negative_slope, mask.ids, mask.stream, mask.rate);
    tensors.insert(tensors.end(), results.begin(), results.end() - 1);
    tensors.insert(tensors.end(), {self, neighbor});
    Save(context, settings);
    context->save_for_backward(tensors);
    return results.back();
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_grads) {
    const auto& [adjacency, negative_slope, mask] = Restore<Settings>(context);
    const variable_list saved = context->get_saved_variables();
    const size_t vectors = saved.size() - 2;
    const bool to_input = context->needs_input_grad(0);
    const variable_list grads = Dispatch().input_attention_backward(
        Rows(adjacency), to_input ? Transpose(adjacency) : at::TensorList(),
        at::TensorList(saved).slice(0, vectors), output_grads[0].contiguous(), negative_slope,
        mask.ids, mask.stream, mask.rate);
    const variable_list of_parameters = Dispatch().score_heads_backward(
        {saved[kInputAttentionWeight], saved[vectors], saved[vectors + 1]},
        {grads[kInputAttentionRowProbe], grads[kInputAttentionColumnProbe],
         grads[kInputAttentionWeight]},
        {}, 0, 0);
    return {grads[kInputAttentionInput],
            of_parameters[0],
            of_parameters[1],
            of_parameters[2],
            grads[kInputAttentionEdgeScores],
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

}  // namespace

at::Tensor InputAttention(const Adjacency& adjacency, const at::Tensor& x, const at::Tensor& weight,
                          const at::Tensor& attention_self, const at::Tensor& attention_neighbor,
                          const GatAttentionOptions& options) {
  CheckAttentionVectors(weight, attention_self, attention_neighbor);
  return InputAttentionFunction::apply(
      x.contiguous(), weight.contiguous(), attention_self.contiguous(),
      attention_neighbor.contiguous(),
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
