#include <ATen/ATen.h>

#include "gannet/datasets.h"
#include "gannet/gnn.h"
#include "gannet/residual_gnn.h"
#include "tests/nn/reference.h"
#include "tests/support/helpers.h"

namespace gannet::test {
namespace {

constexpr std::array kKinds{LayerKind::kGat, LayerKind::kGatV2, LayerKind::kGcn, LayerKind::kSage};

Graph Generated() {
  const fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = 120, .edges = 400, .features = 6, .classes = 3});
  return Graph::Open(folder);
}

// Each node has one feature.
Graph WithValues(const std::vector<NewEdge>& edges, const std::vector<float>& values,
                 DType dtype = DType::kFloat32) {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder, {.node_features = {{"features", FeatureKind::kDense, dtype, 1}}});
  for (NodeId id = 0; id < std::ssize(values); ++id) {
    builder.AddNode(
        {.id = id, .features = std::array{FeatureValue::Numbers(0, std::array{values[id]})}});
  }
  for (const NewEdge& edge : edges) builder.AddEdge(edge);
  builder.Finish();
  return Graph::Open(folder);
}

TensorBatch Query(const Graph& graph, GATQueryOptions options, const Ids& seeds) {
  options.degrees = true;
  return ToTensors(GATQuery(graph, options)(seeds, {3, 4}), TestDevice());
}

// The first seed's output of one layer of one feature, whose parameters are `ones` and else 0.
template <class Conv>
float OnlyOutput(Conv conv, const at::Tensor& ones, const Graph& graph,
                 GATQueryOptions options = {.hops = 1}) {
  for (const at::Tensor& parameter : conv->parameters()) parameter.detach().zero_();
  ones.detach().fill_(1);
  conv->to(TestDevice());
  options.label.reset();
  const TensorBatch batch = Query(graph, options, {0});
  const at::Tensor output = conv(batch.features, batch.Layer(0, 1));
  EXPECT_EQ(output.dim(), 2);
  return output[0].item<float>();
}

Gnn NewModel(LayerKind kind, GnnOptions options = {.dropout = {0.3, 0.3, 0.3}}) {
  at::manual_seed(1);
  options.kind = kind;
  options.in_features = 6;
  options.classes = 3;
  options.hidden = 4;
  options.heads = 3;
  options.output_heads = 2;
  Gnn model(options);
  model->to(TestDevice());
  return model;
}

// The output, and then every parameter's gradient of the sum of its squares.
Tensors Gradients(torch::nn::Module& module, const at::Tensor& output) {
  module.zero_grad();
  output.square().sum().backward();
  Tensors results{output};
  for (const at::Tensor& parameter : module.parameters())
    results.push_back(parameter.grad().clone());
  return results;
}

// The seeds' logits, and their Gradients.
Tensors Step(Gnn& model, const Graph& graph, const GATQueryOptions& options, const Ids& seeds) {
  const TensorBatch batch = Query(graph, options, seeds);
  return Gradients(*model, model->forward(batch).narrow(0, 0, batch.num_seeds));
}

void ExpectClose(const Tensors& got, const Tensors& truth, double most = 5e-6) {
  for (size_t i = 0; i < truth.size(); ++i)
    EXPECT_LT(Distance(got[i], truth[i]), most) << "result " << i;
}

// Compares the layer with the paper's formula. `looped` is the block's adjacency with self loops.
void ExpectThePapersFormula(const GatConvOptions& options, const TensorBlock& block,
                            const Adjacency& looped) {
  GatConv conv(options);
  conv->bias.detach().normal_();
  const at::Tensor x = at::randn({looped.num_columns(), options.in_features});
  const DropoutRates rates = options.dropout;
  const at::Tensor z = PlainDropout(x.to(at::kDouble), {rates.input, block.key, block.ids, 0})
                           .mm(conv->weight.to(at::kDouble))
                           .view({-1, options.heads, options.out_features});
  const at::Tensor scores = AtRows(looped, (z * conv->attention_self).sum(2)) +
                            AtColumns(looped, (z * conv->attention_neighbor).sum(2));
  const at::Tensor heads =
      PlainAttention({looped, {rates.attention, block.key, block.ids}}, at::leaky_relu(scores, 0.2),
                     PlainDropout(z, {rates.value, block.key, block.ids, 1}));
  const at::Tensor sum = (options.concat ? heads.flatten(1) : heads.mean(1)) + conv->bias;
  const Tensors truth =
      Gradients(*conv, options.activation == Activation::kElu ? at::elu(sum) : at::relu(sum));
  conv->zero_grad();
  conv->to(TestDevice());
  const TensorBlock moved{block.adjacency.To(TestDevice()), block.key, OnDevice(block.ids)};
  ExpectClose(Gradients(*conv, conv(OnDevice(x), moved)), truth);
}

TEST(GatConv, MatchesThePapersFormulaWithEveryDropoutInEitherOrder) {
  at::manual_seed(2);
  const TensorBlock block{
      FromRows({{1, 0, 3}, {}, {3, 3}}, 4), {8, 9, 1}, at::tensor({50L, -2L, 7L, 9L})};
  for (const bool concat : {true, false}) {
    for (const double value_rate : {0.4, 0.0}) {
      ExpectThePapersFormula({.in_features = 5,
                              .out_features = 4,
                              .heads = 3,
                              .concat = concat,
                              .dropout = {0.2, 0.3, value_rate},
                              .activation = concat ? Activation::kElu : Activation::kRelu,
                              .aggregate_first = true},
                             block, FromRows({{1, 3, 0}, {1}, {3, 3, 2}}, 4));
    }
  }
}

TEST(GatConv, SumsGradientsOverManyNodesAndWideHeads) {
  at::manual_seed(3);
  std::vector<Ids> rows(290);
  for (int64_t row = 0; row < 290; ++row) rows[row] = {(row + 1) * 7 % 50 + 290, row};
  const TensorBlock block{FromRows(rows, 340)};
  for (const bool aggregate_first : {false, true}) {
    ExpectThePapersFormula({.in_features = 4,
                            .out_features = 13,
                            .heads = 5,
                            .activation = Activation::kElu,
                            .aggregate_first = aggregate_first},
                           block, block.adjacency);
  }
}

// A GPU takes the gradient of so large a weight in another way.
TEST(GatConv, SumsBeforeALargeProjection) {
  at::manual_seed(5);
  const TensorBlock block{FromRows({{1, 3, 0}, {2, 1}}, 4)};
  ExpectThePapersFormula({.in_features = 260,
                          .out_features = 256,
                          .heads = 2,
                          .activation = Activation::kElu,
                          .aggregate_first = true},
                         block, block.adjacency);
}

// Its inputs are x, the weight and both attention vectors, and perhaps the edges' features with
// their weight and attention vector.
at::Tensor SumThenProject(const Setting& setting, const Tensors& in) {
  const bool edges = in.size() > 4;
  GatConv conv(GatConvOptions{.in_features = in[0].size(1),
                              .out_features = in[2].size(1),
                              .heads = in[2].size(0),
                              .self_loops = false,
                              .edge_features = edges ? in[4].size(1) : 0,
                              .dropout = {.attention = setting.dropout.rate},
                              .aggregate_first = true});
  conv->to(TestDevice());
  conv->weight = in[1];
  conv->attention_self = in[2];
  conv->attention_neighbor = in[3];
  TensorBlock block{setting.adjacency, setting.dropout.key};
  if (edges) {
    block.edge_features = in[4];
    conv->weight_edge = in[5];
    conv->attention_edge = in[6];
  }
  return conv(in[0], block);
}

at::Tensor PlainProjectThenSum(const Setting& setting, const Tensors& in) {
  const auto project = [&](int x) {
    return in[x].mm(in[x + 1]).view({-1, in[2].size(0), in[2].size(1)});
  };
  const at::Tensor z = project(0);
  at::Tensor scores = AtRows(setting.adjacency, (z * in[2]).sum(2)) +
                      AtColumns(setting.adjacency, (z * in[3]).sum(2));
  if (in.size() > 4) scores = scores + (project(4) * in[6]).sum(2);
  return PlainAttention(setting, at::leaky_relu(scores, 0.2), z).flatten(1);
}

// Rows of every small length, none included, and a hub among the rows and among the columns.
Adjacency Uneven(int64_t num_rows, int64_t num_columns) {
  std::vector<Ids> rows(num_rows);
  for (int64_t row = 0; row < num_rows; ++row) {
    rows[row].resize(row == 3 ? 150 : row % 11);
    for (int64_t i = 0; int64_t& column : rows[row]) {
      column = ++i == 2 ? 5 : (row * 7 + i * i) % (num_columns - 1);
    }
  }
  return FromRows(rows, num_columns);
}

TEST(GatConv, AggregatingFirstMatchesTheReferenceForAnyShape) {
  at::manual_seed(4);
  double rate = 0;
  for (const auto& [rows, depth, heads, width] :
       std::vector<std::array<int64_t, 4>>{{12, 1, 1, 1},
                                           {12, 100, 4, 32},
                                           {35, 64, 1, 47},
                                           {12, 17, 2, 3},
                                           {12, 33, 9, 2},
                                           {12, 55, 3, 300},
                                           {300, 7, 5, 4}}) {
    SCOPED_TRACE(testing::Message() << depth << " to " << heads << " heads of " << width);
    rate = 0.5 - rate;
    const Setting setting{Uneven(rows, rows + 9), {rate, {6, 1}}};
    const auto small = [](int64_t height, int64_t length, int64_t terms) {
      return at::randn({height, length}) / std::sqrt(terms);
    };
    Tensors inputs{at::randn({rows + 9, depth}), small(depth, heads * width, depth * width),
                   at::randn({heads, width}), at::randn({heads, width})};
    ExpectMatch(SumThenProject, PlainProjectThenSum, setting, inputs);
    inputs.insert(inputs.end(), {at::randn({setting.adjacency.num_edges(), 2}),
                                 small(2, heads * width, width), at::randn({heads, width})});
    ExpectMatch(SumThenProject, PlainProjectThenSum, setting, inputs);
  }
}

TEST(AttentionLayers, DoNotDoubleASelfLoop) {
  const Graph graph = WithValues({{0, 0}, {0, 1}}, {0, 6});
  const GatConvOptions options{.in_features = 1, .out_features = 1};
  const GatConv gat(options);
  const GatV2Conv v2(options);
  EXPECT_EQ(OnlyOutput(gat, gat->weight, graph), 3);
  EXPECT_EQ(OnlyOutput(v2, v2->weight_neighbor, graph), 3);
}

// Each edge's one feature is 10 times its source plus its target.
TensorBlock BlockWithEdgeFeatures(const std::vector<NodePair>& edges) {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder, {.node_features = {{"features"}}, .edge_features = {{"features"}}});
  for (const NodeId node : {0, 1, 2}) builder.AddNode({.id = node});
  for (const auto& [source, target] : edges) {
    const std::array value{10 * source + target};
    builder.AddEdge({.source = source,
                     .target = target,
                     .features = std::array{FeatureValue::Numbers(0, value)}});
  }
  builder.Finish();
  const GATQueryOptions options{
      .label = {}, .hops = 1, .capacity = Capacity{2, 3, 16}, .edge_features = "features"};
  return Query(Graph::Open(folder), options, {0, 1}).Layer(0, 1);
}

TEST(SelfLoops, EdgeFeaturesFollowTheirEdgesOrAreRefused) {
  const auto values = [](const TensorBlock& block) {
    const at::Tensor flat = block.edge_features.cpu().flatten();
    return std::vector(flat.data_ptr<float>(), flat.data_ptr<float>() + flat.numel());
  };
  const TensorBlock block = BlockWithEdgeFeatures({{0, 1}, {0, 2}, {1, 2}});
  EXPECT_THAT(values(block.WithSelfLoops()), ElementsAre(1, 2, 1.5, 12, 12));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "TensorBlock::WithSelfLoops",
                    [&] { EdgeSoftmax(block.adjacency.WithSelfLoops(), block.edge_features); }));

  // Here the loops only move, so the number of edges stays.
  const TensorBlock looped = BlockWithEdgeFeatures({{0, 0}, {0, 2}, {1, 1}, {1, 2}});
  EXPECT_THAT(values(looped.WithSelfLoops()), ElementsAre(2, 2, 12, 12));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "TensorBlock::WithSelfLoops",
                    [&] { looped.adjacency.WithSelfLoops(); }));
}

TEST(GcnConv, UsesTheWholeGraphsDegreesInEitherShapeOfBatch) {
  const Graph path = WithValues({{0, 1}, {1, 0}, {1, 2}, {2, 1}, {2, 3}, {3, 2}}, {1, 2, 3, 4});
  const GcnConv conv(GcnConvOptions{.in_features = 1, .out_features = 1});
  for (const BatchShape shape : {BatchShape::kBlocks, BatchShape::kSubGraph}) {
    EXPECT_NEAR(OnlyOutput(conv, conv->weight, path, {.hops = 1, .shape = shape}), 1.316497, 1e-6);
  }
}

TEST(GcnConv, ScalesASampleUpToItsRow) {
  std::vector<NewEdge> star;
  for (NodeId leaf = 1; leaf < 9; ++leaf) star.push_back({0, leaf});
  const Graph graph = WithValues(star, std::vector<float>(9, 1));
  const GcnConv conv(GcnConvOptions{.in_features = 1, .out_features = 1});
  EXPECT_NEAR(OnlyOutput(conv, conv->weight, graph, {.fanouts = {2}}), 1.0 / 9 + 8.0 / 3, 1e-6);
}

TEST(SageConv, SumsAHubOfHalfPrecisionFeaturesExactly) {
  std::vector<NewEdge> star;
  for (NodeId leaf = 1; leaf <= 5000; ++leaf) star.push_back({0, leaf});
  const Graph graph = WithValues(star, std::vector<float>(5001, 1), DType::kFloat16);
  const SageConv conv(SageConvOptions{.in_features = 1, .out_features = 1, .reduce = Reduce::kSum});
  EXPECT_EQ(OnlyOutput(conv, conv->weight_neighbor, graph), 5000);
}

TEST(SageConv, CountsARepeatedEdgeTwiceAndNoNeighborAsZero) {
  const SageConv conv(SageConvOptions{.in_features = 1, .out_features = 1});
  EXPECT_EQ(
      OnlyOutput(conv, conv->weight_neighbor, WithValues({{0, 1}, {0, 1}, {0, 2}}, {9, 1, 4})), 2);
  EXPECT_EQ(OnlyOutput(conv, conv->weight_neighbor, WithValues({}, {9})), 0);
}

TEST(Layers, NameWhatIsWrongOrMissing) {
  const TensorBlock block{FromRows({{0, 1}}, 2)};
  const at::Tensor x = at::ones({2, 1});
  const SparseMatrix sparse{FromRows({{0}, {0}}, 1), at::ones({2})};
  const auto refused = [&](const std::string& text, auto conv, const NodeInput& input) {
    return Fails(ErrorCode::kInvalidArgument, text, [&] { conv(input, block); });
  };
  EXPECT_TRUE(refused("[columns = 2, in_features = 1], got [2, 3]", GatConv(GatConvOptions{1, 1}),
                      at::ones({2, 3})));
  EXPECT_TRUE(refused("[columns = 2, in_features = 4], got [2, 1]", GatV2Conv(GatConvOptions{4, 1}),
                      sparse));
  EXPECT_TRUE(
      refused("edge_features is undefined",
              GatConv(GatConvOptions{.in_features = 1, .out_features = 1, .edge_features = 2}), x));
  EXPECT_TRUE(refused("set `degrees`", GcnConv(GcnConvOptions{1, 1}), x));
  EXPECT_TRUE(
      refused("needs a dense input", SageConv(SageConvOptions{1, 1, Reduce::kMax}), sparse));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "gat or gatv2",
                    [] { NewModel(LayerKind::kGcn, {.edge_features = 1}); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "out_features must be from 1",
                    [] { Gnn(GnnOptions{.in_features = 1}); }));
}

TEST(Gnn, PaddingAndTheFormOfFeaturesChangeNoOutputAndNoGradient) {
  const Graph graph = Generated();
  const Ids seeds{4, 9, 4, 100, 7};
  for (const LayerKind kind : kKinds) {
    Gnn model = NewModel(kind);
    for (const BatchShape shape : {BatchShape::kBlocks, BatchShape::kSubGraph}) {
      const Batch sizes = GATQuery(graph, {.shape = shape})(seeds);
      const Capacity tight{5, sizes.num_nodes, sizes.blocks[0].num_edges()};
      const Tensors truth = Step(model, graph, {.shape = shape, .capacity = tight}, seeds);
      ExpectClose(Step(model, graph, {.shape = shape, .capacity = Capacity{20, 200, 900}}, seeds),
                  truth);
      ExpectClose(Step(model, graph, {.shape = shape, .feature_form = FeatureForm::kSparse}, seeds),
                  truth);
    }
  }
}

TEST(Gnn, ASplitBatchTakesTheSameStepWithSamplingAndDropout) {
  const Graph graph = Generated();
  const GATQueryOptions query{.fanouts = {3, 2, 2}};
  for (const LayerKind kind : kKinds) {
    for (const bool extras : {false, true}) {
      Gnn model = NewModel(kind, {.layers = 3,
                                  .layer_norm = extras,
                                  .residual = extras,
                                  .dropout = {0.3, 0.3, extras ? 0 : 0.3},
                                  .sampled = extras});
      Tensors parts = Step(model, graph, query, {1, 2, 3});
      const Tensors rest = Step(model, graph, query, {40, 50});
      for (size_t i = 0; i < parts.size(); ++i)
        parts[i] = i == 0 ? at::cat({parts[0], rest[0]}) : parts[i] + rest[i];
      const Tensors whole = Step(model, graph, query, {1, 2, 3, 40, 50});
      // A BLAS library rounds by the size of the batch.
      ExpectClose(parts, whole, RunsCudaKernels() ? 2e-5 : 5e-6);
      EXPECT_TRUE(RunsCudaKernels() || parts[0].equal(whole[0]));
    }
  }
}

// Against the formulas of docs/layers.md, with one block of SageConv.
TEST(ResidualGnn, MatchesItsFormulas) {
  at::manual_seed(3);
  ResidualGnn model(ResidualGnnOptions{
      .kind = LayerKind::kSage, .in_features = 6, .outputs = 3, .layers = 1, .hidden = 8});
  for (const at::Tensor& parameter : model->parameters()) parameter.detach().normal_(0, 0.4);
  const Graph graph = Generated();
  const GATQuery query(graph, {.hops = 1, .degrees = true, .pad = false});
  const Ids seeds{4, 9, 100};
  const TensorBatch batch = ToTensors(query(seeds));
  const auto weight = [&](const std::string& name) {
    return model->named_parameters()[name].to(at::kDouble);
  };
  const auto project = [&](const std::string& part, const at::Tensor& x) {
    return x.mm(weight(part + ".weight")) + weight(part + ".bias");
  };
  const Adjacency& edges = batch.adjacencies[0];
  const at::Tensor inputs = std::get<at::Tensor>(batch.features).to(at::kDouble);
  const at::Tensor x = project("stem.output", project("stem", inputs).relu());
  const at::Tensor z = at::layer_norm(x, {8});
  const at::Tensor own = z.slice(0, 0, 3);
  const at::Tensor gathered =
      own.mm(weight("conv1.weight_self")) + weight("conv1.bias") +
      PlainReduce(edges, AtColumns(edges, z), Reduce::kMean).mm(weight("conv1.weight_neighbor"));
  const at::Tensor counts = (1 + batch.degrees.slice(0, 0, 3).to(at::kDouble).unsqueeze(1)) / 11;
  const at::Tensor both = at::cat({own, gathered * counts.pow(weight("mix1.degree_powers"))}, 1);
  const at::Tensor y =
      x.slice(0, 0, 3) + project("mix1.output", project("mix1.hidden", both).relu());
  const Tensors truth = Gradients(*model, project("head", at::layer_norm(y, {8})));
  model->zero_grad();
  model->to(TestDevice());
  const Tensors got = Gradients(*model, model(ToTensors(query(seeds), TestDevice())));
  for (size_t i = 0; i < truth.size(); ++i) EXPECT_LT(Distance(got[i], truth[i]), 1e-4) << i;
}

TEST(ResidualGnn, ASplitBatchOfDenseOrSparseInputsTakesTheSameStep) {
  const Graph graph = Generated();
  for (const LayerKind kind : kKinds) {
    at::manual_seed(1);
    ResidualGnn model(ResidualGnnOptions{.kind = kind,
                                         .in_features = 6,
                                         .narrow_features = 2,
                                         .outputs = 3,
                                         .layers = 2,
                                         .hidden = 4,
                                         .heads = 2,
                                         .edge_features = 1,
                                         .dropout = 0.3,
                                         .input_dropout = 0.3});
    model->to(TestDevice());
    const auto step = [&](const Ids& seeds, FeatureForm form) {
      TensorBatch batch =
          Query(graph, {.fanouts = {3, 2}, .feature_form = form, .pad = false}, seeds);
      for (const Adjacency& edges : batch.adjacencies) {
        const at::Tensor targets = batch.nodes.index_select(0, edges.columns());
        batch.edge_features.push_back(targets.unsqueeze(1).to(at::kFloat) / 100);
      }
      return Gradients(*model, model(batch));
    };
    const Tensors first = step({1, 2, 3}, FeatureForm::kSparse);
    const Tensors rest = step({40, 50}, FeatureForm::kDense);
    const Tensors whole = step({1, 2, 3, 40, 50}, FeatureForm::kDense);
    EXPECT_LT(Distance(at::cat({first[0], rest[0]}), whole[0]), 1e-4);
    for (size_t i = 1; i < whole.size(); ++i)
      EXPECT_LT(Distance(first[i] + rest[i], whole[i]), 1e-4);
  }
}

TEST(Gnn, BothShapesOfBatchAgreeOnASymmetricGraph) {
  const Graph graph = Generated();
  const Array<int64_t> degrees = graph.Degrees(graph.Nodes());
  const Ids seeds{std::ranges::min_element(degrees) - degrees.begin(), 5, 6};
  // A subgraph comes with self loops, which GraphSAGE would take for neighbours.
  for (const LayerKind kind : {LayerKind::kGat, LayerKind::kGatV2, LayerKind::kGcn}) {
    Gnn model = NewModel(kind);
    model->eval();
    ExpectClose(Step(model, graph, {.shape = BatchShape::kSubGraph}, seeds),
                Step(model, graph, {}, seeds));
    EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "2 layers and the batch has 3",
                      [&] { Step(model, graph, {.hops = 3}, seeds); }));
  }
}

TEST(Gnn, ABatchWithoutSeedsGivesNoLogitsAndZeroGradients) {
  const Graph graph = Generated();
  for (const LayerKind kind : kKinds) {
    for (const bool extras : {false, true}) {
      Gnn model = NewModel(kind, {.layer_norm = extras, .residual = extras, .sampled = extras});
      const Tensors results = Step(model, graph, {}, {});
      EXPECT_EQ(results[0].sizes(), at::IntArrayRef({0, 3}));
      for (const at::Tensor& result : results) EXPECT_TRUE(result.eq(0).all().item<bool>());
    }
  }
}

TEST(Gnn, TrainsOnABatchThatWasFirstUsedForInference) {
  const TensorBatch batch = Query(Generated(), {}, {1, 2});
  for (const LayerKind kind : kKinds) {
    Gnn model = NewModel(kind);
    const at::Tensor inferred = [&] {
      const c10::InferenceMode inference;
      return model(batch);
    }();
    EXPECT_TRUE(Gradients(*model, model(batch))[0].detach().equal(inferred));
  }
}

}  // namespace
}  // namespace gannet::test
