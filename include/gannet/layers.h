#pragma once

#include <torch/nn/module.h>
#include <torch/nn/pimpl.h>

#include <cstdint>

#include "gannet/gnn_options.h"
#include "gannet/tensor_batch.h"

// Graph layers. Each takes a row for each of its block's columns, and gives one for each of its
// rows. Weights start as Glorot's, drawn from LibTorch's generator. Dropout is keyed, and used in
// training mode only. docs/layers.md gives the formulas, and PyG's names for the parameters.
//
// The options that they share:
//   residual         Adds a learned projection of the node's own input.
//   activation       Is applied last, in the same pass as the bias.
//   aggregate_first  Aggregates dense inputs and projects the sums, which changes only the
//                    rounding. It pays where there are many more columns than rows, as in a sample.
namespace gannet {

enum class Activation : uint8_t { kNone, kElu, kRelu };

// What an attention layer gave to each edge, after dropout.
struct AttentionWeights {
  at::Tensor rows;     // int32 [edges]: the node that gathers, as a place in the block.
  at::Tensor columns;  // int32 [edges]. The layer's self loops are among the edges.
  at::Tensor weights;  // [edges, heads]
};

// The base of the layers below, which holds the weight of their `residual` option.
class ResidualLayer : public torch::nn::Module {
 public:
  at::Tensor weight_residual;  // [in_features, the output's width]. Undefined without the option.

 protected:
  void AddResidual(int64_t in_features, int64_t out_width);
};

struct GatConvOptions {
  int64_t in_features = 0;
  int64_t out_features = 0;  // Of each head.
  int64_t heads = 1;
  bool concat = true;  // Otherwise the heads are averaged.
  bool self_loops = true;
  double negative_slope = 0.2;
  // The width of the block's edge features, or 0 to use none. A self loop gets its row's mean.
  int64_t edge_features = 0;
  bool residual = false;
  DropoutRates dropout;
  Activation activation = Activation::kNone;
  bool aggregate_first = false;  // Not GatV2Conv, and not while values are dropped.
};

// The graph attention layer of Veličković et al. (2018).
class GatConvImpl : public ResidualLayer {
 public:
  explicit GatConvImpl(const GatConvOptions& options);

  at::Tensor forward(const NodeInput& input, const TensorBlock& block,
                     AttentionWeights* attention_weights = nullptr);

  at::Tensor weight;              // [in_features, heads * out_features]
  at::Tensor attention_self;      // [heads, out_features], for the node that gathers
  at::Tensor attention_neighbor;  // [heads, out_features]
  at::Tensor bias;
  at::Tensor weight_edge;     // [edge_features, heads * out_features]
  at::Tensor attention_edge;  // [heads, out_features]

 private:
  GatConvOptions options_;
};
TORCH_MODULE(GatConv);

// The attention layer of Brody et al. (2022).
class GatV2ConvImpl : public ResidualLayer {
 public:
  explicit GatV2ConvImpl(const GatConvOptions& options);

  at::Tensor forward(const NodeInput& input, const TensorBlock& block,
                     AttentionWeights* attention_weights = nullptr);

  at::Tensor weight_self;  // [in_features, heads * out_features]
  at::Tensor bias_self;
  at::Tensor weight_neighbor;
  at::Tensor bias_neighbor;
  at::Tensor attention;  // [heads, out_features]
  at::Tensor bias;
  at::Tensor weight_edge;

 private:
  GatConvOptions options_;
};
TORCH_MODULE(GatV2Conv);

struct GcnConvOptions {
  int64_t in_features = 0;
  int64_t out_features = 0;
  bool self_loops = true;
  bool residual = false;
  double dropout = 0;  // On the input.
  Activation activation = Activation::kNone;
  bool aggregate_first = false;
};

// The layer of Kipf and Welling (2017). It normalises by the block's `degrees`, those of the whole
// graph, and scales a sample of a row up to the whole row.
class GcnConvImpl : public ResidualLayer {
 public:
  explicit GcnConvImpl(const GcnConvOptions& options);

  at::Tensor forward(const NodeInput& input, const TensorBlock& block);

  at::Tensor weight;  // [in_features, out_features]
  at::Tensor bias;

 private:
  GcnConvOptions options_;
};
TORCH_MODULE(GcnConv);

struct SageConvOptions {
  int64_t in_features = 0;
  int64_t out_features = 0;
  Reduce reduce = Reduce::kMean;  // kMax always aggregates first, so it needs a dense input.
  bool residual = false;
  double dropout = 0;  // On the input.
  Activation activation = Activation::kNone;
  bool aggregate_first = false;
};

// GraphSAGE, of Hamilton et al. (2017).
class SageConvImpl : public ResidualLayer {
 public:
  explicit SageConvImpl(const SageConvOptions& options);

  at::Tensor forward(const NodeInput& input, const TensorBlock& block);

  at::Tensor weight_self;  // [in_features, out_features]
  at::Tensor weight_neighbor;
  at::Tensor bias;

 private:
  SageConvOptions options_;
};
TORCH_MODULE(SageConv);

}  // namespace gannet
