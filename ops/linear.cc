// Projections of dense and of sparse rows.

#include "ops/adjacency_state.h"
#include "ops/cpu/kernels.h"
#include "ops/node_passes.h"
#include "ops/operands.h"
#include "ops/saved.h"

namespace gannet {
namespace internal {
namespace {

// [rows, depth] times [depth, width].
at::Tensor Multiply(const at::Tensor& left, const at::Tensor& any_right) {
  const at::Tensor right = any_right.contiguous();
  const int64_t width = right.size(1);
  at::Tensor output = NewHostTensor({left.size(0), width});
  // A multiply-add in registers costs about a quarter of a float fetched from memory.
  ForRows(left.size(0), nullptr, right.numel() / 4, MatmulRows,
          MatmulParams{.left = Data(left),
                       .row_stride = left.stride(0),
                       .depth_stride = left.stride(1),
                       .right = Data(right),
                       .output = Data(output),
                       .depth = right.size(0),
                       .width = width,
                       .right_stride = width,
                       .output_stride = width});
  return output;
}

struct LinearFunction : torch::autograd::Function<LinearFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weight) {
    context->save_for_backward({x, weight});
    return Multiply(x, weight);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    RefuseSecondDerivatives();
    const variable_list inputs = context->get_saved_variables();
    variable_list results(2);
    if (context->needs_input_grad(0)) results[0] = Multiply(grads[0], inputs[1].t());
    if (context->needs_input_grad(1)) results[1] = Multiply(inputs[0].t(), grads[0]);
    return results;
  }
};

struct SparseLinearFunction : torch::autograd::Function<SparseLinearFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& weight,
                            const at::Tensor& values, const Adjacency& pattern) {
    Save(context, pattern);
    context->save_for_backward({weight, values});
    return Dispatch().sparse_product(Matrix(pattern), values, weight);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto pattern = Restore<Adjacency>(context);
    const variable_list inputs = context->get_saved_variables();
    const at::Tensor grad = grads[0].contiguous();
    variable_list results(3);
    if (context->needs_input_grad(0)) {
      results[0] = Dispatch().sparse_product(TransposedMatrix(pattern), inputs[1], grad);
    }
    if (context->needs_input_grad(1)) {
      results[1] = EdgeDot(pattern, grad.unsqueeze(1), inputs[0].unsqueeze(1)).squeeze(1);
    }
    return results;
  }
};

}  // namespace
}  // namespace internal

at::Tensor Linear(const at::Tensor& x, const at::Tensor& weight) {
  internal::CheckFloats("Linear: x", x);
  internal::CheckOperand("Linear: weight", weight, x.device(), {{"columns"}, {"width"}});
  internal::CheckOperand("Linear: x", x, x.device(),
                         {{"rows", x.dim() == 2 ? x.size(0) : -1}, {"columns", weight.size(0)}});
  if (internal::TakesCudaPaths(x.device())) return x.mm(weight);
  return internal::LinearFunction::apply(x, weight);
}

at::Tensor SparseLinear(const SparseMatrix& x, const at::Tensor& weight, const Dropout& dropout) {
  const Adjacency& pattern = x.pattern;
  at::Tensor values = internal::EdgeOperand("SparseLinear: x.values", x.values, pattern, {});
  internal::Require(!x.values.requires_grad() || dropout.rate == 0,
                    "with dropout, SparseLinear gives x.values no gradient; detach them");
  internal::CheckOperand("SparseLinear: weight", weight, pattern.device(),
                         {{"columns", pattern.num_columns()}, {"width"}});
  const internal::Mask mask(dropout, internal::Purpose::kDropout, pattern.num_rows(),
                            pattern.device());
  if (mask.drops()) {
    values = internal::Dispatch().edge_dropout(internal::Rows(pattern), values, /*by_column=*/true,
                                               mask.ids, mask.stream, mask.rate);
  }
  return internal::SparseLinearFunction::apply(weight.contiguous(), values, pattern);
}

}  // namespace gannet
