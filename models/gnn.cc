#include "gannet/gnn.h"

#include <ATen/ops/layer_norm.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/fail.h"
#include "models/activation.h"
#include "ops/node_passes.h"

namespace gannet {
namespace {

Activation ActivationOf(const GnnOptions& options) {
  return options.HasAttention() ? Activation::kElu : Activation::kRelu;
}

}  // namespace

GnnImpl::GnnImpl(const GnnOptions& options) : options_(options) {
  internal::RequireInRange("Gnn: layers", options.layers, 1, 64);
  internal::Require(options.edge_features == 0 || options.HasAttention(),
                    "edge features need a model with attention: gat or gatv2");
  for (int64_t layer = 0; layer < options.layers; ++layer) {
    BlockFunction block = RegisterConv(layer);
    if (options.layer_norm && layer + 1 < options.layers) {
      block = RegisterNormAfter(layer, std::move(block));
    }
    AddBlock(std::move(block));
  }
}

GraphModel::BlockFunction GnnImpl::RegisterConv(int64_t layer) {
  const GnnOptions& options = options_;
  const std::string name = "conv" + std::to_string(layer + 1);
  // Aggregating first gathers the input's width for each head, in place of the output's.
  constexpr int64_t kMostWidening = 8;
  const bool last = layer + 1 == options.layers;
  const int64_t in = layer == 0 ? options.in_features : options.OutputWidth(layer - 1);
  const int64_t out = last ? options.classes : options.hidden;
  const auto complete = [&](auto conv) {
    conv.in_features = in;
    conv.out_features = out;
    conv.residual = options.residual;
    conv.activation = last || options.layer_norm ? Activation::kNone : ActivationOf(options);
    conv.aggregate_first = options.sampled && in / kMostWidening < out;
    return conv;
  };
  const GatConvOptions attention{.heads = last ? options.output_heads : options.heads,
                                 .concat = !last,
                                 .edge_features = options.edge_features,
                                 .dropout = options.dropout};
  switch (options.kind) {
    case LayerKind::kGat:
      return RegisterBlock(name, GatConv(complete(attention)));
    case LayerKind::kGatV2:
      return RegisterBlock(name, GatV2Conv(complete(attention)));
    case LayerKind::kGcn:
      return RegisterBlock(name,
                           GcnConv(complete(GcnConvOptions{.dropout = options.dropout.input})));
    case LayerKind::kSage:
      return RegisterBlock(name,
                           SageConv(complete(SageConvOptions{.dropout = options.dropout.input})));
  }
  internal::Fail(ErrorCode::kInvalidArgument, "Gnn: there is no such kind of layer");
}

GraphModel::BlockFunction GnnImpl::RegisterNormAfter(int64_t layer, BlockFunction conv) {
  torch::nn::Module& norm = *register_module("norm" + std::to_string(layer + 1),
                                             std::make_shared<torch::nn::Module>("LayerNorm"));
  const int64_t width = options_.OutputWidth(layer);
  const at::Tensor weight = norm.register_parameter("weight", at::ones({width}, at::kFloat));
  const at::Tensor bias = norm.register_parameter("bias", at::zeros({width}, at::kFloat));
  const std::optional<float> alpha = internal::EluAlpha(ActivationOf(options_));
  return [conv = std::move(conv), weight, bias, alpha](const NodeInput& input,
                                                       const TensorBlock& block,
                                                       AttentionWeights* attention_weights) {
    const at::Tensor out = conv(input, block, attention_weights);
    // LibTorch would sum the scale's gradient thread by thread. Linear sums it in order.
    const at::Tensor scale = Linear(at::ones({out.size(0), 1}, out.options()), weight.unsqueeze(0));
    return internal::AddBias(at::layer_norm(out, {out.size(1)}) * scale, bias, alpha);
  };
}

}  // namespace gannet
