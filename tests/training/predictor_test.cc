// The public Predictor, on saved runs and on models of the test's own.
#include "gannet/predictor.h"

#include <ATen/ATen.h>
#include <torch/nn/modules/linear.h>

#include <thread>

#include "gannet/graph_model.h"
#include "gannet/task.h"
#include "tests/training/on_workers.h"
#include "tests/training/support.h"

namespace gannet::test {
namespace {

// Layers of different widths and kinds, with dropout that must be off.
struct ThreeParts : GraphModel {
  explicit ThreeParts(int64_t features = 4, int64_t outputs = 3) {
    at::manual_seed(1);
    SetEncoder("encoder", torch::nn::Linear(features, 5));
    AddBlock("first", GcnConv(GcnConvOptions{.in_features = 5, .out_features = 7, .dropout = 0.5}));
    AddBlock("second", SageConv(SageConvOptions{.in_features = 7, .out_features = 2}));
    SetHead("head", torch::nn::Linear(2, outputs));
  }
};

Predictor::OutputFunction ThroughQuery(GraphModel& model, const Graph& graph,
                                       GATQueryOptions options) {
  options.pad = false;
  return [&model, query = GATQuery(graph, options)](std::span<const NodeId> nodes) {
    return model.forward(ToTensors(query(nodes)));
  };
}

TEST(Predictor, WritesTheSameFileAsTheCommand) {
  const fs::path graph = Village{}.Store();
  const fs::path run = Trained(graph);
  const Predictor predictor = Predictor::Load(run, Graph::Open(graph));
  const fs::path file = NewPath().concat(".jsonl");
  predictor.Write({.predictions = file});
  EXPECT_EQ(JsonLines(file).size(), 90U);
  EXPECT_TRUE(Read(file) == Read(Predicted(run, graph)));
  EXPECT_EQ(predictor.Evaluate("test").score.loss, Result({"eval", run, graph})["loss"]);
  EXPECT_TRUE(Fails(ErrorCode::kAlreadyExists, "exists", [&] { predictor.Write({file}); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "belongs to the run", [&] {
    predictor.Write({.predictions = run / "weights.safetensors", .replace = true});
  }));
}

TEST(Predictor, AnswersManyThreadsAsItAnswersOne) {
  const fs::path folder = Village{}.Store();
  const Graph graph = Graph::Open(folder);
  const Predictor predictor = Predictor::Load(Trained(folder), graph);
  const Array<NodeId> nodes = graph.Nodes();
  const at::Tensor expected = predictor.Outputs(nodes);
  const double effect = predictor.Explain(nodes[0]).columns.at(0).effect();
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int64_t i = 0; i < std::ssize(nodes); ++i) {
        EXPECT_TRUE(predictor.Outputs(Ids{nodes[i]})[0].allclose(expected[i], 1e-5, 1e-5)) << i;
      }
      EXPECT_NEAR(predictor.Explain(nodes[0]).columns.at(0).effect(), effect, 1e-5);
    });
  }
}

TEST(Predictor, GivesAnOwnModelsOutputsLayerByLayerOrThroughItsQuery) {
  const Graph graph = Graph::Open(Village{}.Store());
  ThreeParts model;
  const GATQueryOptions query{.degrees = true};
  const Predictor by_layer(model, graph, query);
  const Predictor by_batch(model, graph, ThroughQuery(model, graph, query), {.batch_size = 7});

  const Ids nodes{100, -40, 100, 850};
  const at::Tensor outputs = by_layer.Outputs(nodes);
  EXPECT_TRUE(model.is_training());
  model.eval();
  EXPECT_TRUE(outputs.allclose(ThroughQuery(model, graph, query)(nodes), 1e-5, 1e-6));
  model.train();
  EXPECT_TRUE(outputs.allclose(by_batch.Outputs(nodes), 1e-5, 1e-6));
  EXPECT_EQ(by_layer.Outputs({}).sizes(), (std::vector<int64_t>{0, 3}));

  const PredictionFiles files{.predictions = NewPath().concat(".jsonl"), .embeddings = NewPath()};
  const fs::path batches = NewPath().concat(".jsonl");
  by_layer.Write(files);
  by_batch.Write({batches});
  EXPECT_TRUE(SamePredictions(batches, files.predictions));
  EXPECT_EQ(Lines(Read(files.embeddings)).at(0), "id,e_0,e_1,e_2,e_3,e_4,e_5,e_6");
  EXPECT_NEAR(by_layer.Evaluate("test").score.loss, by_batch.Evaluate("test").score.loss, 1e-6);
  EXPECT_EQ(by_batch.Evaluate("test").score.count, 30);
}

TEST(Predictor, FollowsOnlyTheEdgeTypesOfTheQuery) {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder,
                       {.node_features = {{.name = "features"}}, .rules = {.undirected = true}});
  for (NodeId node = 0; node < 12; ++node) {
    const std::vector x{static_cast<float>(node * node % 7)};
    const std::array values{FeatureValue::Numbers(0, x)};
    builder.AddNode({.id = node, .features = values});
    builder.AddEdge({.source = node, .target = (node + 1) % 12, .type = 0});
    builder.AddEdge({.source = node, .target = (node * 5 + 3) % 12, .type = 1});
  }
  builder.Finish();
  const Graph graph = Graph::Open(folder);
  ThreeParts model(1, 2);
  model.eval();
  const PredictorOptions options{.task = Classification({.name = "y", .classes = {"no", "yes"}})};
  const Array<NodeId> nodes = graph.Nodes();
  for (const BatchShape shape : {BatchShape::kBlocks, BatchShape::kSubGraph}) {
    GATQueryOptions query{
        .label = std::nullopt, .edge_types = {1}, .shape = shape, .degrees = true};
    const at::Tensor outputs = Predictor(model, graph, query, options).Outputs(nodes);
    EXPECT_TRUE(outputs.allclose(ThroughQuery(model, graph, query)(nodes), 1e-5, 1e-6));
    query.edge_types = {};
    EXPECT_FALSE(outputs.allclose(ThroughQuery(model, graph, query)(nodes), 1e-5, 1e-6));
  }
}

TEST(Predictor, RefusesWhatItWouldGetWrong) {
  const Graph graph = Graph::Open(Village{}.Store());
  ThreeParts model;
  const GATQueryOptions query{.degrees = true};
  const fs::path file = NewPath();
  const auto refuses = [&](const char* text, const std::function<void()>& action) {
    EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, text, action));
    EXPECT_FALSE(exists(file));
  };
  refuses("other than uniform", [&] {
    Predictor(model, graph, {.fanouts = {2, 2}, .strategy = Strategy::kWeighted}).Write({file});
  });
  refuses("the model gives 5 numbers", [&] {
    ThreeParts wide(4, 5);
    Predictor(wide, graph, query).Write({file});
  });
  refuses("a row for each of 90 nodes",
          [&] { Predictor(model, graph, [](auto) { return at::zeros({96, 3}); }).Write({file}); });
  refuses("layer by layer", [&] {
    Predictor(model, graph, ThroughQuery(model, graph, query)).Write({file, NewPath()});
  });
  refuses("give the Predictor a task", [&] {
    Predictor(model, Graph::Open(Village{.labels = false}.Store()), query).Write({file});
  });
  EXPECT_TRUE(
      Fails(ErrorCode::kNotFound, "7", [&] { Predictor(model, graph, query).Outputs(Ids{7}); }));
}

TEST(Predictor, SharesAnEvaluationBetweenWorkers) {
  OnWorkers(3, [](const Workers& workers, const fs::path&) {
    const Graph graph = Graph::Open(Village{}.Store());
    ThreeParts model;
    const auto outputs = ThroughQuery(model, graph, {.degrees = true});
    const auto figures_on = [&](const Workers& some) {
      return Predictor(model, graph, outputs, {.workers = some, .batch_size = 4})
          .Evaluate("test")
          .score.All();
    };
    EXPECT_EQ(figures_on(workers), figures_on(Workers()));
  });
}

}  // namespace
}  // namespace gannet::test
