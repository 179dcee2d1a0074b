#include "gannet/layers.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <string>

#include "base/fail.h"
#include "models/activation.h"
#include "ops/adjacency_state.h"
#include "ops/input_attention.h"
#include "ops/node_passes.h"
#include "ops/operands.h"

namespace gannet {
namespace {

using internal::AddBias;
using internal::EluAlpha;
using internal::Require;
using internal::RequireInRange;
using internal::ScoreHeads;

constexpr int64_t kMostUnits = 65536;

enum Site : uint8_t { kInputSite, kValueSite };

at::Tensor Glorot(at::IntArrayRef shape, int64_t fan_in, int64_t fan_out) {
  const double limit = std::sqrt(6 / static_cast<double>(fan_in + fan_out));
  return at::empty(shape, at::kFloat).uniform_(-limit, limit);
}

at::Tensor NewMatrix(torch::nn::Module& layer, const char* name, int64_t in, int64_t out) {
  return layer.register_parameter(name, Glorot({in, out}, in, out));
}

at::Tensor NewBias(torch::nn::Module& layer, const char* name, int64_t width) {
  return layer.register_parameter(name, at::zeros({width}, at::kFloat));
}

template <class Options>
void CheckWidths(const std::string& layer, const Options& options) {
  RequireInRange((layer + ": in_features").c_str(), options.in_features, 1, INT32_MAX);
  RequireInRange((layer + ": out_features").c_str(), options.out_features, 1, kMostUnits);
}

// Returns the width of the output.
int64_t CheckHeads(const std::string& layer, const GatConvOptions& options) {
  CheckWidths(layer, options);
  RequireInRange((layer + ": heads").c_str(), options.heads, 1, kMostUnits);
  RequireInRange((layer + ": heads times out_features").c_str(),
                 options.heads * options.out_features, 1, kMostUnits);
  RequireInRange((layer + ": edge_features").c_str(), options.edge_features, 0, kMostUnits);
  return options.out_features * (options.concat ? options.heads : 1);
}

Dropout DropoutIn(const torch::nn::Module& layer, const TensorBlock& block, double rate,
                  Site site = kInputSite) {
  return {layer.is_training() ? rate : 0, block.key, block.ids, site};
}

// A layer's input, with its dropout.
class Input {
 public:
  // `what` names it in messages.
  Input(const char* what, const NodeInput& input, const TensorBlock& block, int64_t width,
        Dropout dropout)
      : sparse_(std::get_if<SparseMatrix>(&input)),
        dropout_(std::move(dropout)),
        rows_(block.adjacency.num_rows()) {
    const int64_t columns = block.adjacency.num_columns();
    Require(rows_ <= columns, what, " needs a row for each of the block's ", rows_,
            " rows, and the block has only ", columns, " columns");
    if (sparse_ != nullptr) {
      const Adjacency& pattern = sparse_->pattern;
      Require(pattern.num_rows() == columns && pattern.num_columns() == width, what,
              " must be [columns = ", columns, ", in_features = ", width, "], got [",
              pattern.num_rows(), ", ", pattern.num_columns(), "]");
      return;
    }
    const auto& dense = std::get<at::Tensor>(input);
    internal::CheckOperand(what, dense, block.adjacency.device(),
                           {{"columns", columns}, {"in_features", width}});
    dense_ = KeyedDropout(dense, dropout_);
  }

  bool is_dense() const { return sparse_ == nullptr; }

  at::Tensor Project(const at::Tensor& weight) const {
    return is_dense() ? Linear(dense_, weight) : SparseLinear(*sparse_, weight, dropout_);
  }

  at::Tensor ProjectRows(const at::Tensor& weight) const {
    return is_dense() ? Linear(dense_.narrow(0, 0, rows_), weight)
                      : Project(weight).narrow(0, 0, rows_);
  }

  // Aggregate(Project(weight)), in either order.
  at::Tensor Gather(const Adjacency& adjacency, const at::Tensor& weight,
                    const at::Tensor& edge_weights, Reduce reduce, bool aggregate_first) const {
    if (aggregate_first && is_dense()) {
      return Linear(Aggregate(adjacency, dense_.unsqueeze(1), edge_weights, reduce).squeeze(1),
                    weight);
    }
    return Aggregate(adjacency, Project(weight).unsqueeze(1), edge_weights, reduce).squeeze(1);
  }

  // For a dense input.
  at::Tensor Attend(const Adjacency& adjacency, const at::Tensor& weight, const at::Tensor& self,
                    const at::Tensor& neighbor, const GatAttentionOptions& options) const {
    internal::CheckOperand("weight", weight, dense_.device(),
                           {{"in_features", dense_.size(1)}, {"heads"}, {"out_features"}});
    return internal::InputAttention(adjacency, dense_, weight, self, neighbor, options);
  }

  // The last steps of every layer, which may write over `out`. `residual` may be undefined.
  at::Tensor Finish(const at::Tensor& out, const at::Tensor& residual, const at::Tensor& bias,
                    Activation activation) const {
    if (!at::GradMode::is_enabled()) {  // Fresh memory takes longer than these steps.
      return internal::AddBiasInPlace(residual.defined() ? out.add_(ProjectRows(residual)) : out,
                                      bias, EluAlpha(activation));
    }
    return AddBias(residual.defined() ? out + ProjectRows(residual) : out, bias,
                   EluAlpha(activation));
  }

 private:
  const SparseMatrix* sparse_;
  Dropout dropout_;
  int64_t rows_;
  at::Tensor dense_;
};

Adjacency EdgesOf(const TensorBlock& block, bool self_loops) {
  return self_loops ? internal::AdjacencyState::Of(block.adjacency).WithSelfLoops()
                    : block.adjacency;
}

// With a row for each edge of EdgesOf.
at::Tensor EdgeFeatures(const TensorBlock& block, const GatConvOptions& options) {
  const at::Tensor features =
      internal::EdgeOperand("the block's edge_features", block.edge_features, block.adjacency,
                            {{"edge_features", options.edge_features}});
  return options.self_loops ? block.WithSelfLoops().edge_features : features;
}

at::Tensor SplitHeads(const at::Tensor& x, const GatConvOptions& options) {
  return x.view({x.size(0), options.heads, options.out_features});
}

at::Tensor JoinHeads(const at::Tensor& x, const GatConvOptions& options) {
  return options.concat || options.heads == 1 ? x.flatten(1) : x.mean(1);
}

// For each edge of EdgesOf: 1 / sqrt(its ends' degrees), times its row's degree over the edges that
// were sampled from it.
at::Tensor GcnWeights(const TensorBlock& block, bool self_loops) {
  const Adjacency adjacency = EdgesOf(block, self_loops);
  if (adjacency.num_edges() == 0) return {};
  const at::Tensor& all = block.degrees;
  Require(all.defined() && all.dim() == 1 && all.numel() >= adjacency.num_columns() &&
              all.device() == adjacency.device(),
          "GcnConv needs the whole graph's degree of each of the block's ", adjacency.num_columns(),
          " columns, on ", adjacency.device(), "; set `degrees` in the query's options");
  const at::Tensor degrees = all.to(at::kFloat);
  const at::Tensor counted = self_loops ? degrees + 1 : degrees;
  const at::Tensor factors = counted.rsqrt().masked_fill_(counted.eq(0), 0);
  const at::Tensor own = factors.narrow(0, 0, adjacency.num_rows());
  const at::Tensor sampled = block.adjacency.offsets().diff().clamp_min(1);
  const at::Tensor scale = (degrees.narrow(0, 0, adjacency.num_rows()) / sampled).clamp_min(1);
  at::Tensor weights = (own * scale).index_select(0, adjacency.rows()) *
                       factors.index_select(0, adjacency.columns());
  if (self_loops) weights.index_copy_(0, adjacency.offsets().slice(0, 1) - 1, own * own);
  return weights.unsqueeze(1);
}

}  // namespace

void ResidualLayer::AddResidual(int64_t in_features, int64_t out_width) {
  weight_residual = NewMatrix(*this, "weight_residual", in_features, out_width);
}

GatConvImpl::GatConvImpl(const GatConvOptions& options) : options_(options) {
  const int64_t width = CheckHeads("GatConv", options);
  const int64_t in = options.in_features;
  const int64_t out = options.out_features;
  const int64_t heads = options.heads;
  const int64_t edge = options.edge_features;
  // Each head is initialised as a layer of its own.
  weight = register_parameter("weight", Glorot({in, heads * out}, in, out));
  attention_self = register_parameter("attention_self", Glorot({heads, out}, out, 1));
  attention_neighbor = register_parameter("attention_neighbor", Glorot({heads, out}, out, 1));
  bias = NewBias(*this, "bias", width);
  if (edge > 0) {
    weight_edge = register_parameter("weight_edge", Glorot({edge, heads * out}, edge, out));
    attention_edge = register_parameter("attention_edge", Glorot({heads, out}, out, 1));
  }
  if (options.residual) AddResidual(in, width);
}

at::Tensor GatConvImpl::forward(const NodeInput& input, const TensorBlock& block,
                                AttentionWeights* attention_weights) {
  const Input x("GatConv: the input", input, block, options_.in_features,
                DropoutIn(*this, block, options_.dropout.input));
  const Adjacency adjacency = EdgesOf(block, options_.self_loops);
  const Dropout value_dropout = DropoutIn(*this, block, options_.dropout.value, kValueSite);
  GatAttentionOptions attention{options_.negative_slope,
                                DropoutIn(*this, block, options_.dropout.attention)};
  if (weight_edge.defined()) {
    attention.edge_scores = Linear(EdgeFeatures(block, options_),
                                   ScoreHeads(SplitHeads(weight_edge, options_), attention_edge));
  }

  at::Tensor out;
  at::Tensor weights;
  if (options_.aggregate_first && x.is_dense() && value_dropout.rate == 0) {
    const at::Tensor by_head = SplitHeads(weight, options_);
    out = x.Attend(adjacency, by_head, attention_self, attention_neighbor, attention);
    if (attention_weights != nullptr) {
      weights = GatAttentionWeights(adjacency, x.ProjectRows(ScoreHeads(by_head, attention_self)),
                                    x.Project(ScoreHeads(by_head, attention_neighbor)), attention);
    }
  } else {
    const auto [row_scores, column_scores, values] =
        ScoreHeads(SplitHeads(x.Project(weight), options_), attention_self, attention_neighbor,
                   adjacency.num_rows(), value_dropout);
    out = GatAttention(adjacency, row_scores, column_scores, values, attention);
    if (attention_weights != nullptr) {
      weights = GatAttentionWeights(adjacency, row_scores, column_scores, attention);
    }
  }
  if (attention_weights != nullptr) {
    *attention_weights = {adjacency.rows(), adjacency.columns(), weights};
  }
  return x.Finish(JoinHeads(out, options_), weight_residual, bias, options_.activation);
}

GatV2ConvImpl::GatV2ConvImpl(const GatConvOptions& options) : options_(options) {
  const int64_t width = CheckHeads("GatV2Conv", options);
  const int64_t in = options.in_features;
  const int64_t flat = options.heads * options.out_features;
  weight_self = NewMatrix(*this, "weight_self", in, flat);
  bias_self = NewBias(*this, "bias_self", flat);
  weight_neighbor = NewMatrix(*this, "weight_neighbor", in, flat);
  bias_neighbor = NewBias(*this, "bias_neighbor", flat);
  attention = NewMatrix(*this, "attention", options.heads, options.out_features);
  bias = NewBias(*this, "bias", width);
  if (options.edge_features > 0) {
    weight_edge = NewMatrix(*this, "weight_edge", options.edge_features, flat);
  }
  if (options.residual) AddResidual(in, width);
}

at::Tensor GatV2ConvImpl::forward(const NodeInput& input, const TensorBlock& block,
                                  AttentionWeights* attention_weights) {
  const Input x("GatV2Conv: the input", input, block, options_.in_features,
                DropoutIn(*this, block, options_.dropout.input));
  const Adjacency adjacency = EdgesOf(block, options_.self_loops);
  const at::Tensor rows = SplitHeads(AddBias(x.ProjectRows(weight_self), bias_self), options_);
  const at::Tensor columns =
      SplitHeads(AddBias(x.Project(weight_neighbor), bias_neighbor), options_);
  GatV2AttentionOptions settings{options_.negative_slope,
                                 DropoutIn(*this, block, options_.dropout.attention)};
  if (weight_edge.defined()) {
    settings.edge_values = SplitHeads(Linear(EdgeFeatures(block, options_), weight_edge), options_);
  }
  if (attention_weights != nullptr) {
    *attention_weights = {adjacency.rows(), adjacency.columns(),
                          GatV2AttentionWeights(adjacency, rows, columns, attention, settings)};
  }
  const at::Tensor out = GatV2Attention(adjacency, rows, columns, attention, settings);
  return x.Finish(JoinHeads(out, options_), weight_residual, bias, options_.activation);
}

GcnConvImpl::GcnConvImpl(const GcnConvOptions& options) : options_(options) {
  CheckWidths("GcnConv", options);
  const int64_t in = options.in_features;
  const int64_t out = options.out_features;
  weight = NewMatrix(*this, "weight", in, out);
  bias = NewBias(*this, "bias", out);
  if (options.residual) AddResidual(in, out);
}

at::Tensor GcnConvImpl::forward(const NodeInput& input, const TensorBlock& block) {
  const Input x("GcnConv: the input", input, block, options_.in_features,
                DropoutIn(*this, block, options_.dropout));
  const at::Tensor out =
      x.Gather(EdgesOf(block, options_.self_loops), weight, GcnWeights(block, options_.self_loops),
               Reduce::kSum, options_.aggregate_first);
  return x.Finish(out, weight_residual, bias, options_.activation);
}

SageConvImpl::SageConvImpl(const SageConvOptions& options) : options_(options) {
  CheckWidths("SageConv", options);
  const int64_t in = options.in_features;
  const int64_t out = options.out_features;
  weight_self = NewMatrix(*this, "weight_self", in, out);
  weight_neighbor = NewMatrix(*this, "weight_neighbor", in, out);
  bias = NewBias(*this, "bias", out);
  if (options.residual) AddResidual(in, out);
}

at::Tensor SageConvImpl::forward(const NodeInput& input, const TensorBlock& block) {
  const Input x("SageConv: the input", input, block, options_.in_features,
                DropoutIn(*this, block, options_.dropout));
  const bool maximum = options_.reduce == Reduce::kMax;
  Require(x.is_dense() || !maximum,
          "SageConv: a maximum needs a dense input; ask the query for FeatureForm::kDense");
  const at::Tensor gathered = x.Gather(block.adjacency, weight_neighbor, {}, options_.reduce,
                                       options_.aggregate_first || maximum);
  return x.Finish(gathered + x.ProjectRows(weight_self), weight_residual, bias,
                  options_.activation);
}

}  // namespace gannet
