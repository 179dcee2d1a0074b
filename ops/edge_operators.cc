// The parts of a custom layer: their checks and their gradients.

#include <vector>

#include "ops/adjacency_state.h"
#include "ops/operands.h"
#include "ops/saved.h"

namespace gannet {
namespace internal {
namespace {

// The gradient of values that may have been shared by all the heads.
at::Tensor SumToHeads(const at::Tensor& grad, const at::Tensor& values) {
  return grad.size(1) == values.size(1) ? grad : grad.sum(1, /*keepdim=*/true);
}

struct EdgeDropoutFunction : torch::autograd::Function<EdgeDropoutFunction> {
  static at::Tensor Drop(const at::Tensor& x, const Adjacency& adjacency, const Mask& mask) {
    return Dispatch().edge_dropout(Rows(adjacency), x, false, mask.ids, mask.stream, mask.rate);
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const Adjacency& adjacency, const Mask& mask) {
    Save(context, std::pair(adjacency, mask));
    return Drop(x, adjacency, mask);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& [adjacency, mask] = Restore<std::pair<Adjacency, Mask>>(context);
    return {Drop(grads[0].contiguous(), adjacency, mask), {}, {}};
  }
};

struct EdgeAddFunction : torch::autograd::Function<EdgeAddFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& row_values,
                            const at::Tensor& column_values, const Adjacency& adjacency) {
    Save(context, adjacency);
    return Dispatch().edge_add(Rows(adjacency), row_values, column_values);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& adjacency = Restore<Adjacency>(context);
    const at::Tensor grad = grads[0].contiguous();
    variable_list results(3);
    if (context->needs_input_grad(0)) results[0] = Dispatch().sum_edges(Rows(adjacency), grad);
    if (context->needs_input_grad(1)) results[1] = Dispatch().sum_edges(Transpose(adjacency), grad);
    return results;
  }
};

struct EdgeDotFunction : torch::autograd::Function<EdgeDotFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& row_values,
                            const at::Tensor& column_values, const Adjacency& adjacency) {
    Save(context, adjacency);
    context->save_for_backward({row_values, column_values});
    return Dispatch().edge_dot(Matrix(adjacency), row_values, column_values);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& adjacency = Restore<Adjacency>(context);
    const variable_list ends = context->get_saved_variables();
    const at::Tensor grad = grads[0].contiguous();
    variable_list results(3);
    if (context->needs_input_grad(0)) {
      results[0] = Dispatch().weighted_sum(Matrix(adjacency), ends[1], grad);
    }
    if (context->needs_input_grad(1)) {
      results[1] = Dispatch().weighted_sum(TransposedMatrix(adjacency), ends[0], grad);
    }
    return results;
  }
};

struct EdgeSoftmaxFunction : torch::autograd::Function<EdgeSoftmaxFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& scores,
                            const Adjacency& adjacency) {
    at::Tensor weights = Dispatch().edge_softmax(Rows(adjacency), scores);
    Save(context, adjacency);
    context->save_for_backward({weights});
    return weights;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const at::TensorList graph = Rows(Restore<Adjacency>(context));
    const at::Tensor weights = context->get_saved_variables()[0];
    at::Tensor products = weights.mul(grads[0].contiguous());
    const at::Tensor means = Dispatch().edge_add(graph, Dispatch().sum_edges(graph, products), {});
    return {products.sub_(means.mul_(weights)), {}};
  }
};

struct SumFunction : torch::autograd::Function<SumFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values,
                            const std::optional<at::Tensor>& weights, const Adjacency& adjacency) {
    const variable_list inputs{values, weights.value_or(at::Tensor())};
    Save(context, adjacency);
    context->save_for_backward(inputs);
    return Dispatch().weighted_sum(Matrix(adjacency), inputs[0], inputs[1]);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& adjacency = Restore<Adjacency>(context);
    const variable_list inputs = context->get_saved_variables();
    const at::Tensor grad = grads[0].contiguous();
    variable_list results(3);
    if (context->needs_input_grad(0)) {
      results[0] = SumToHeads(Dispatch().weighted_sum(TransposedMatrix(adjacency), grad, inputs[1]),
                              inputs[0]);
    }
    if (inputs[1].defined() && context->needs_input_grad(1)) {
      results[1] = Dispatch().edge_dot(Matrix(adjacency), grad, inputs[0]);
    }
    return results;
  }
};

struct MaxFunction : torch::autograd::Function<MaxFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values,
                            const std::optional<at::Tensor>& any_weights,
                            const Adjacency& adjacency) {
    const at::Tensor weights = any_weights.value_or(at::Tensor());
    const variable_list outputs = Dispatch().weighted_max(Rows(adjacency), values, weights);
    Save(context, adjacency);
    context->save_for_backward({values, weights, outputs[1]});
    return outputs[0];
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& adjacency = Restore<Adjacency>(context);
    const variable_list saved = context->get_saved_variables();
    const variable_list results = Dispatch().weighted_max_backward(
        Rows(adjacency), Transpose(adjacency), saved[0], saved[1], saved[2], grads[0].contiguous());
    return {results[0], results[1], {}};
  }
};

}  // namespace
}  // namespace internal

using internal::CheckOperand;
using internal::EdgeOperand;

at::Tensor EdgeDropout(const Adjacency& adjacency, const at::Tensor& x, const Dropout& dropout) {
  const at::Tensor input = EdgeOperand("EdgeDropout: x", x, adjacency, {{"heads"}});
  const internal::Mask mask(dropout, internal::Purpose::kAttentionDropout, adjacency.num_rows(),
                            adjacency.device());
  return mask.drops() ? internal::EdgeDropoutFunction::apply(input, adjacency, mask) : input;
}

at::Tensor EdgeAdd(const Adjacency& adjacency, const at::Tensor& row_values,
                   const at::Tensor& column_values) {
  internal::CheckFloats("EdgeAdd: row_values", row_values);
  internal::CheckFloats("EdgeAdd: column_values", column_values);
  internal::Require(row_values.dim() > 0 && column_values.dim() > 0 &&
                        row_values.sizes().slice(1) == column_values.sizes().slice(1),
                    "EdgeAdd: the values must be [rows, ...] and [columns, ...], alike after the "
                    "first dimension, got ",
                    row_values.sizes(), " and ", column_values.sizes());
  const auto flat = [&](const char* what, const at::Tensor& values, internal::Dimension nodes) {
    const at::Tensor matrix = values.unsqueeze(-1).flatten(1);
    CheckOperand(what, matrix, adjacency.device(), {nodes, {"..."}});
    return matrix.contiguous();
  };
  std::vector<int64_t> shape = row_values.sizes().vec();
  shape[0] = adjacency.num_edges();
  return internal::EdgeAddFunction::apply(
             flat("EdgeAdd: row_values", row_values, {"rows", adjacency.num_rows()}),
             flat("EdgeAdd: column_values", column_values, {"columns", adjacency.num_columns()}),
             adjacency)
      .view(shape);
}

at::Tensor EdgeDot(const Adjacency& adjacency, const at::Tensor& row_values,
                   const at::Tensor& column_values) {
  CheckOperand("EdgeDot: row_values", row_values, adjacency.device(),
               {{"rows", adjacency.num_rows()}, {"heads"}, {"width"}});
  CheckOperand("EdgeDot: column_values", column_values, adjacency.device(),
               {{"columns", adjacency.num_columns()},
                {"heads", row_values.size(1)},
                {"width", row_values.size(2)}});
  return internal::EdgeDotFunction::apply(row_values.contiguous(), column_values.contiguous(),
                                          adjacency);
}

at::Tensor EdgeSoftmax(const Adjacency& adjacency, const at::Tensor& scores) {
  return internal::EdgeSoftmaxFunction::apply(
      EdgeOperand("EdgeSoftmax: scores", scores, adjacency, {{"heads"}}), adjacency);
}

at::Tensor Aggregate(const Adjacency& adjacency, const at::Tensor& values,
                     const at::Tensor& weights, Reduce reduce) {
  CheckOperand("Aggregate: values", values, adjacency.device(),
               {{"columns", adjacency.num_columns()}, {"heads"}, {"width"}});
  std::optional<at::Tensor> checked;
  if (weights.defined()) {
    checked = EdgeOperand("Aggregate: weights", weights, adjacency,
                          {{"heads", values.size(1) == 1 ? -1 : values.size(1)}});
  }
  if (reduce == Reduce::kMax) {
    const at::Tensor each = values.expand({-1, checked.value_or(values).size(1), -1});
    return internal::MaxFunction::apply(each.contiguous(), checked, adjacency);
  }
  at::Tensor sums = internal::SumFunction::apply(values.contiguous(), checked, adjacency);
  if (reduce == Reduce::kSum) return sums;
  return sums.div(adjacency.offsets().diff().clamp_min(1).to(at::kFloat).view({-1, 1, 1}));
}

}  // namespace gannet
