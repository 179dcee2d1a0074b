// Every step here gives the same bits on any number of threads. That rules out LibTorch's GELU,
// whose last elements in each thread's share are rounded differently, and its sums over rows.

#include "gannet/residual_gnn.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <memory>
#include <string>

#include "base/fail.h"
#include "models/activation.h"
#include "ops/adjacency_state.h"
#include "ops/node_passes.h"
#include "ops/operands.h"

namespace gannet {
namespace {

// The layers of layers.h use the sites before these.
enum ResidualSite : uint8_t { kWideInputSite = 2, kStemSite, kHiddenSite };

at::Tensor UniformWeights(int64_t in, int64_t out) {
  const double limit = 1 / std::sqrt(static_cast<double>(std::max<int64_t>(in, 1)));
  return at::empty({in, out}, at::kFloat).uniform_(-limit, limit);
}

Dropout DropoutOf(const torch::nn::Module& part, const TensorBlock& block, double rate,
                  ResidualSite site) {
  return {part.is_training() ? rate : 0, block.key, block.ids, site};
}

// It has no scale and no shift, since a projection with a bias always follows.
at::Tensor Normalized(const at::Tensor& x, const ResidualGnnOptions& options) {
  return options.layer_norm ? at::layer_norm(x, {x.size(1)}) : x;
}

class Projection : public torch::nn::Module {
 public:
  Projection(int64_t in, int64_t out, Activation activation = Activation::kNone)
      : weight_(register_parameter("weight", UniformWeights(in, out))),
        bias_(register_parameter("bias", at::zeros({out}, at::kFloat))),
        activation_(activation) {}

  virtual at::Tensor forward(const at::Tensor& x) const {
    return internal::AddBias(Linear(x, weight_), bias_, internal::EluAlpha(activation_));
  }

 private:
  at::Tensor weight_;
  at::Tensor bias_;
  Activation activation_;
};

// From a node's inputs to its first row.
class Stem : public torch::nn::Module {
 public:
  explicit Stem(const ResidualGnnOptions& options) : options_(options) {
    const int64_t width = options.Width();
    const int64_t narrow = options.narrow_features;
    weight_ = register_parameter("weight",
                                 at::cat({UniformWeights(narrow, width),
                                          UniformWeights(options.in_features - narrow, width)}));
    bias_ = register_parameter("bias", at::zeros({width}, at::kFloat));
    output_ = register_module("output", std::make_shared<Projection>(width, width));
  }

  at::Tensor forward(const NodeInput& input, const TensorBlock& block) const {
    const Dropout dropout = DropoutOf(*this, block, options_.input_dropout, kWideInputSite);
    const at::Tensor projected =
        std::visit([&](const auto& x) { return Projected(x, dropout); }, input);
    const at::Tensor hidden =
        internal::AddBias(projected, bias_, internal::EluAlpha(Activation::kRelu));
    return output_->forward(
        KeyedDropout(hidden, DropoutOf(*this, block, options_.dropout, kStemSite)));
  }

 private:
  at::Tensor Projected(const at::Tensor& x, const Dropout& dropout) const {
    const int64_t narrow = options_.narrow_features;
    if (dropout.rate == 0 || narrow == options_.in_features) return Linear(x, weight_);
    at::Tensor dropped = KeyedDropout(x, dropout);
    dropped.slice(1, 0, narrow).copy_(x.slice(1, 0, narrow));
    return Linear(dropped, weight_);
  }

  at::Tensor Projected(const SparseMatrix& x, const Dropout& dropout) const {
    if (dropout.rate == 0) return SparseLinear(x, weight_);
    const at::Tensor values = x.values.slice(0, 0, x.pattern.num_edges());
    const internal::Mask mask(dropout, internal::Purpose::kDropout, x.pattern.num_rows(),
                              x.pattern.device());
    const at::Tensor dropped = internal::Dispatch().edge_dropout(
        internal::Rows(x.pattern), values, /*by_column=*/true, mask.ids, mask.stream, mask.rate);
    const at::Tensor narrow = x.pattern.columns() < options_.narrow_features;
    return SparseLinear({x.pattern, at::where(narrow, values, dropped)}, weight_);
  }

  ResidualGnnOptions options_;
  at::Tensor weight_;
  at::Tensor bias_;
  std::shared_ptr<Projection> output_;
};

// The mean features of each row's edges, or zeros.
at::Tensor MeanEdgeFeatures(const TensorBlock& block, int64_t width) {
  const Adjacency& adjacency = block.adjacency;
  const at::Tensor features = internal::EdgeOperand(
      "the block's edge_features", block.edge_features, adjacency, {{"width", width}});
  // The kernel has no gradient, which only an explanation asks for.
  const at::Tensor sums = features.requires_grad()
                              ? features.new_zeros({adjacency.num_rows(), width})
                                    .index_add(0, adjacency.rows(), features)
                              : internal::Dispatch().sum_edges(internal::Rows(adjacency), features);
  return sums / adjacency.offsets().diff().clamp_min(1).to(at::kFloat).unsqueeze(1);
}

// All of a block but the layer that gathers.
class Mixer : public torch::nn::Module {
 public:
  explicit Mixer(const ResidualGnnOptions& options) : options_(options) {
    const int64_t width = options.Width();
    // Half of the groups start as means, and half midway to sums.
    const int64_t groups = options.HasAttention() ? options.heads : width;
    powers_ = register_parameter("degree_powers",
                                 (at::arange(groups, at::kFloat).remainder(2) / 2).unsqueeze(0));
    hidden_ = register_module(
        "hidden",
        std::make_shared<Projection>(2 * width + options.edge_features, width, Activation::kRelu));
    output_ = register_module("output", std::make_shared<Projection>(width, width));
  }

  at::Tensor forward(const at::Tensor& own, const at::Tensor& gathered,
                     const TensorBlock& block) const {
    std::vector parts{own, ScaledByDegree(gathered, block)};
    if (options_.edge_features > 0)
      parts.push_back(MeanEdgeFeatures(block, options_.edge_features));
    const at::Tensor hidden = hidden_->forward(at::cat(parts, 1));
    return output_->forward(
        KeyedDropout(hidden, DropoutOf(*this, block, options_.dropout, kHiddenSite)));
  }

 private:
  // A mean forgets how many neighbours there were. The degree is that in the whole graph, so a
  // sample gives the same scale.
  at::Tensor ScaledByDegree(const at::Tensor& gathered, const TensorBlock& block) const {
    const int64_t rows = gathered.size(0);
    internal::Require(block.degrees.defined() && block.degrees.numel() >= rows,
                      "ResidualGnn needs the nodes' degrees; set `degrees` in the query's options");
    const at::Tensor excess = block.degrees.slice(0, 0, rows).to(at::kFloat).log1p() -
                              std::log1p(options_.typical_degree);
    const at::Tensor scales = Linear(excess.unsqueeze(1), powers_).exp();
    return (gathered.unflatten(1, {powers_.size(1), options_.Width() / powers_.size(1)}) *
            scales.unsqueeze(2))
        .flatten(1);
  }

  ResidualGnnOptions options_;
  at::Tensor powers_;
  std::shared_ptr<Projection> hidden_;
  std::shared_ptr<Projection> output_;
};

class LinearHead : public Projection {
 public:
  explicit LinearHead(const ResidualGnnOptions& options)
      : Projection(options.Width(), options.outputs), options_(options) {}

  at::Tensor forward(const at::Tensor& x) const override {
    return Projection::forward(Normalized(x, options_));
  }

 private:
  ResidualGnnOptions options_;
};

}  // namespace

ResidualGnnImpl::ResidualGnnImpl(const ResidualGnnOptions& options) {
  internal::RequireInRange("ResidualGnn: layers", options.layers, 1, 64);
  internal::RequireInRange("ResidualGnn: in_features", options.in_features, 1, INT32_MAX);
  internal::RequireInRange("ResidualGnn: narrow_features", options.narrow_features, 0,
                           options.in_features);
  internal::RequireInRange("ResidualGnn: outputs", options.outputs, 1, INT32_MAX);
  internal::RequireInRange("ResidualGnn: hidden", options.hidden, 1, 65536);
  internal::RequireInRange("ResidualGnn: heads", options.heads, 1, 65536);
  const auto stem = register_module("stem", std::make_shared<Stem>(options));
  for (int64_t layer = 0; layer < options.layers; ++layer) {
    const std::string number = std::to_string(layer + 1);
    const BlockFunction conv = RegisterConv("conv" + number, options);
    const auto mixer = register_module("mix" + number, std::make_shared<Mixer>(options));
    // The stem is part of the first block, whose key and ids its dropout needs.
    AddBlock([=](const NodeInput& input, const TensorBlock& block, AttentionWeights* weights) {
      const at::Tensor x = layer == 0 ? stem->forward(input, block) : std::get<at::Tensor>(input);
      const at::Tensor normalized = Normalized(x, options);
      const int64_t rows = block.adjacency.num_rows();
      const at::Tensor change =
          mixer->forward(normalized.slice(0, 0, rows), conv(normalized, block, weights), block);
      return options.residual ? x.slice(0, 0, rows) + change : change;
    });
  }
  SetHead("head", std::make_shared<LinearHead>(options));
}

GraphModel::BlockFunction ResidualGnnImpl::RegisterConv(const std::string& name,
                                                        const ResidualGnnOptions& options) {
  const int64_t width = options.Width();
  const GatConvOptions attention{.in_features = width,
                                 .out_features = options.hidden,
                                 .heads = options.heads,
                                 .self_loops = false,
                                 .edge_features = options.edge_features,
                                 .aggregate_first = options.sampled};
  switch (options.kind) {
    case LayerKind::kGat:
      return RegisterBlock(name, GatConv(attention));
    case LayerKind::kGatV2:
      return RegisterBlock(name, GatV2Conv(attention));
    case LayerKind::kGcn:
      return RegisterBlock(name, GcnConv(GcnConvOptions{.in_features = width,
                                                        .out_features = width,
                                                        .self_loops = false,
                                                        .aggregate_first = options.sampled}));
    case LayerKind::kSage:
      return RegisterBlock(name, SageConv(SageConvOptions{.in_features = width,
                                                          .out_features = width,
                                                          .aggregate_first = options.sampled}));
  }
  internal::Fail(ErrorCode::kInvalidArgument, "ResidualGnn: there is no such kind of layer");
}

}  // namespace gannet
