#include "ops/node_passes.h"

#include <ATen/ops/elu.h>

#include "ops/cpu/kernels.h"
#include "ops/operands.h"
#include "ops/saved.h"

namespace gannet {
namespace internal {
namespace {

at::Tensor Drop(const at::Tensor& input, const Mask& mask) {
  return Dispatch().dropout(input.contiguous(), mask.ids, mask.stream, mask.rate);
}

struct DropoutFunction : torch::autograd::Function<DropoutFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const Mask& mask) {
    Save(context, mask);
    return Drop(input, mask);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    return {Drop(grads[0], Restore<Mask>(context)), {}};
  }
};

struct ScoreFunction : torch::autograd::Function<ScoreFunction> {
  static variable_list forward(AutogradContext* context, const at::Tensor& projected,
                               const at::Tensor& self, const at::Tensor& neighbor, int64_t rows,
                               const Mask& mask) {
    const variable_list inputs{projected, self, neighbor};
    variable_list outputs = Dispatch().score_heads(inputs, rows, mask.ids, mask.stream, mask.rate);
    if (!mask.drops()) outputs[2] = projected;
    Save(context, mask);
    context->save_for_backward(inputs);
    return outputs;
  }

  static variable_list backward(AutogradContext* context, variable_list grads) {
    for (at::Tensor& grad : grads) grad = grad.contiguous();
    const Mask& mask = Restore<Mask>(context);
    variable_list results = Dispatch().score_heads_backward(context->get_saved_variables(), grads,
                                                            mask.ids, mask.stream, mask.rate);
    results.insert(results.end(), 2, at::Tensor());
    return results;
  }
};

void WriteWithBias(const at::Tensor& x, const at::Tensor& bias, std::optional<float> alpha,
                   const at::Tensor& output) {
  const EluParams params{.rows = x.size(0),
                         .width = x.size(1),
                         .alpha = alpha.value_or(0),
                         .input = Data(x),
                         .bias = Data(bias),
                         .output = Data(output),
                         .bias_only = !alpha};
  ForRows(params.rows, nullptr, params.width, EluRows, params);
}

struct BiasFunction : torch::autograd::Function<BiasFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& bias,
                            std::optional<float> alpha) {
    at::Tensor output = NewHostTensor(x.sizes());
    WriteWithBias(x, bias, alpha, output);
    Save(context, alpha);
    context->save_for_backward({alpha ? output : at::Tensor()});
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& alpha = Restore<std::optional<float>>(context);
    const at::Tensor output = context->get_saved_variables()[0];
    const at::Tensor grad = grads[0].contiguous();
    const at::Tensor input_grad = alpha ? NewHostTensor(grad.sizes()) : grad;
    const at::Tensor partials = NewHostTensor({Chunks(grad.size(0)), grad.size(1)});
    const EluParams params{.rows = grad.size(0),
                           .width = grad.size(1),
                           .alpha = alpha.value_or(0),
                           .input = Data(grad),
                           .output = Data(output),
                           .input_grad = Data(input_grad),
                           .bias_grads = Data(partials),
                           .bias_only = !alpha};
    ForRows(partials.size(0), nullptr, kRowsInAChunk * params.width, EluBackwardChunks, params);
    return {input_grad, SumChunks(partials), {}};
  }
};

}  // namespace

void CheckAttentionVectors(const at::Tensor& projected, const at::Tensor& attention_self,
                           const at::Tensor& attention_neighbor) {
  const Dimension heads{"heads", projected.size(1)};
  const Dimension width{"width", projected.size(2)};
  CheckOperand("attention_self", attention_self, projected.device(), {heads, width});
  CheckOperand("attention_neighbor", attention_neighbor, projected.device(), {heads, width});
}

AttentionInputs ScoreHeads(const at::Tensor& projected, const at::Tensor& attention_self,
                           const at::Tensor& attention_neighbor, int64_t rows,
                           const Dropout& dropout) {
  CheckAttentionVectors(projected, attention_self, attention_neighbor);
  RequireInRange("the number of a block's rows", rows, 0, projected.size(0));
  const variable_list outputs = ScoreFunction::apply(
      projected.contiguous(), attention_self.contiguous(), attention_neighbor.contiguous(), rows,
      Mask(dropout, Purpose::kDropout, projected.size(0), projected.device()));
  return {outputs[0], outputs[1], outputs[2]};
}

at::Tensor ScoreHeads(const at::Tensor& projected, const at::Tensor& attention) {
  return ScoreHeads(projected, attention.detach(), attention, 0, {}).column_scores;
}

at::Tensor AddBias(const at::Tensor& x, const at::Tensor& bias, std::optional<float> elu_alpha) {
  CheckOperand("bias", bias, x.device(), {{"width", x.size(1)}});
  if (!TakesCudaPaths(x.device())) {
    return BiasFunction::apply(x.contiguous(), bias.contiguous(), elu_alpha);
  }
  return elu_alpha ? at::elu(x.add(bias), *elu_alpha) : x.add(bias);
}

at::Tensor AddBiasInPlace(const at::Tensor& x, const at::Tensor& bias,
                          std::optional<float> elu_alpha) {
  if (TakesCudaPaths(x.device()) || !x.is_contiguous()) return AddBias(x, bias, elu_alpha);
  CheckOperand("bias", bias, x.device(), {{"width", x.size(1)}});
  WriteWithBias(x, bias.contiguous(), elu_alpha, x);
  return x;
}

}  // namespace internal

at::Tensor KeyedDropout(const at::Tensor& x, const Dropout& dropout) {
  internal::CheckFloats("KeyedDropout: x", x);
  internal::Require(x.dim() > 0, "KeyedDropout: x must be [rows, ...], got a scalar");
  const internal::Mask mask(dropout, internal::Purpose::kDropout, x.size(0), x.device());
  return mask.drops() && x.numel() > 0 ? internal::DropoutFunction::apply(x, mask) : x;
}

}  // namespace gannet
