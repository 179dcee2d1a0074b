#include "gannet/graph_model.h"

#include <ATen/ATen.h>
#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/linear.h>

#include "gannet/datasets.h"
#include "gannet/gnn.h"
#include "tests/support/helpers.h"

namespace gannet::test {
namespace {

TensorBatch OneHopBatch(FeatureForm form) {
  const fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = 40, .edges = 120, .features = 6, .classes = 3});
  const GATQuery query(Graph::Open(folder), {.hops = 1, .feature_form = form});
  return ToTensors(query(Ids{4, 9, 4}));
}

TEST(GraphModel, RunsItsEncoderBlocksAndHead) {
  torch::nn::Sequential encoder(torch::nn::Linear(6, 5), torch::nn::GELU());
  GatConv conv(GatConvOptions{.in_features = 5, .out_features = 4});
  torch::nn::Linear head(4, 3);
  GraphModel model;
  model.SetEncoder("encoder", encoder);
  model.AddBlock("conv", conv);
  model.SetHead("head", head);

  const TensorBatch batch = OneHopBatch(FeatureForm::kDense);
  const TensorBlock block = batch.Layer(0, 1);
  const at::Tensor hidden = conv(encoder->forward(std::get<at::Tensor>(batch.features)), block);
  EXPECT_TRUE(model.forward(batch).equal(head(hidden.index_select(0, batch.seed_positions))));
  AttentionWeights attention;
  EXPECT_TRUE(model.Layer(0, model.Encode(batch.features), block, &attention).equal(hidden));
  EXPECT_TRUE(attention.weights.defined());
  EXPECT_THAT(model.named_parameters().keys(),
              testing::IsSupersetOf({"encoder.0.weight", "conv.weight", "head.bias"}));
}

TEST(GraphModel, WithoutAnEncoderSparseFeaturesStaySparse) {
  GraphModel model;
  model.AddBlock("conv", SageConv(SageConvOptions{.in_features = 6, .out_features = 3}));
  const TensorBatch batch = OneHopBatch(FeatureForm::kSparse);
  EXPECT_TRUE(std::holds_alternative<SparseMatrix>(model.Encode(batch.features)));
  EXPECT_THAT(Vector(model.forward(batch).sizes()), ElementsAre(3, 3));
}

TEST(GraphModel, NamesWhatItCannotDo) {
  const TensorBatch batch = OneHopBatch(FeatureForm::kSparse);
  GraphModel model;
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "AddBlock", [&] { model.forward(batch); }));
  model.AddBlock("conv", SageConv(SageConvOptions{.in_features = 6, .out_features = 3}));
  AttentionWeights attention;
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "\"conv\" has none",
                    [&] { model.Layer(0, batch.features, batch.Layer(0, 1), &attention); }));
  model.SetEncoder("encoder", torch::nn::Linear(6, 6));
  EXPECT_TRUE(
      Fails(ErrorCode::kInvalidArgument, "FeatureForm::kDense", [&] { model.forward(batch); }));
}

// Stored runs find their weights by name, and a seed's first weights depend on the order.
TEST(GraphModel, GnnKeepsItsParametersNamesAndOrder) {
  const Gnn model(GnnOptions{.kind = LayerKind::kGcn,
                             .in_features = 6,
                             .classes = 3,
                             .layer_norm = true,
                             .residual = true});
  EXPECT_EQ(model->num_layers(), 2);
  EXPECT_THAT(model->named_parameters().keys(),
              ElementsAre("conv1.weight", "conv1.bias", "conv1.weight_residual", "norm1.weight",
                          "norm1.bias", "conv2.weight", "conv2.bias", "conv2.weight_residual"));
}

}  // namespace
}  // namespace gannet::test
