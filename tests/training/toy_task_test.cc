// A new task is one small class. This one learns a number for each node, through the same loop,
// report and predictor as classification.
#include <ATen/ATen.h>

#include "base/random.h"
#include "gannet/predictor.h"
#include "gannet/task.h"
#include "gannet/tensor_batch.h"
#include "tests/training/on_workers.h"
#include "tests/training/support.h"
#include "training/settings/recipes.h"
#include "training/trainer/trainer.h"

namespace gannet::test {
namespace {

// A negative height stands for none.
class ToyRegression : public Task {
 public:
  using Task::Task;

  std::string name() const override { return "toy-regression"; }
  int64_t width() const override { return 1; }

  TargetReader Targets(const Graph& graph) const override {
    return [graph, name = target().name](std::span<const NodeId> nodes) {
      return ToTensor(graph.NodeFeatures(nodes, name));
    };
  }

  at::Tensor Labelled(const at::Tensor& targets) const override { return targets.ge(0); }

  Loss LossOf(const at::Tensor& outputs, const at::Tensor& targets) const override {
    const at::Tensor guesses = outputs.flatten().masked_select(Labelled(targets));
    const at::Tensor truths = targets.masked_select(Labelled(targets));
    return {(guesses - truths).square().sum(), truths.numel(), guesses, truths};
  }

  MetricSet metrics() const override {
    return {.metrics = {{"mae", "mean absolute error", Better::kLower}},
            .deciding = {"mae"},
            .add =
                [](const at::Tensor& guesses, const at::Tensor& truths, Totals& totals) {
                  const at::Tensor errors = (guesses - truths).abs();
                  for (const float error : std::span(errors.data_ptr<float>(), errors.numel())) {
                    totals.sums["error"].Add(error);
                  }
                },
            .summarize =
                [](Totals totals, Score& score) {
                  score.Set("mae", totals.sums["error"].value() / static_cast<double>(score.count));
                }};
  }

  Row RowOf(std::span<const float> outputs) const override { return {{"value", outputs[0]}}; }
};

// A ring of 150 nodes. A node's height is 1 + 2 * its feature, and every tenth has none.
Graph Hills() {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder, {.node_features = {{.name = "features"}, {.name = "height"}}});
  const std::array splits{"train", "val", "test"};
  for (NodeId node = 0; node < 150; ++node) {
    const std::vector x{static_cast<float>(internal::Stream(node).Uniform(0))};
    const std::vector height{node % 10 == 0 ? -1 : 1 + 2 * x[0]};
    const std::array values{FeatureValue::Numbers(0, x), FeatureValue::Numbers(1, height)};
    builder.AddNode({.id = node, .features = values});
    builder.AddToSplit(splits[node % 3], Ids{node});
    builder.AddEdge({node, (node + 1) % 150});
  }
  builder.Finish();
  return Graph::Open(folder);
}

FitResult TrainToy(const Graph& graph, const Workers& workers, const fs::path& run) {
  internal::TrainConfig config = internal::Recipe(
      "small", "sage", graph, std::make_shared<ToyRegression>(graph.NodeFeatureInfo("height")));
  config.epochs = 100;
  config.dropout = 0;
  return internal::Train(graph, config, workers, {.run = {.folder = run}});
}

TEST(ToyTask, TrainsReportsAndPredicts) {
  const Graph graph = Hills();
  const fs::path run = NewPath();
  const FitResult result = TrainToy(graph, {}, run);
  const Score test = result.test.value_or(Score());
  EXPECT_EQ(test.count, 45);
  EXPECT_LT(test.Get("mae").value_or(1), 0.1);  // The best constant is off by 0.5.
  EXPECT_EQ(test.accuracy, std::nullopt);

  const std::vector<Json> epochs = JsonLines(run / "metrics.jsonl");
  const auto best = std::ranges::min_element(
      epochs, {}, [](const Json& epoch) { return epoch.at("val_mae").get<double>(); });
  EXPECT_EQ(best->at("epoch"), result.progress.kept_epoch);
  EXPECT_THAT(Read(run / "report.html"), HasSubstr("<th>Mean absolute error</th>"));

  const auto task = std::make_shared<ToyRegression>(graph.NodeFeatureInfo("height"));
  const Predictor predictor = Predictor::Load(run, graph, {.task = task});
  EXPECT_EQ(predictor.Evaluate("test").score.All(), test.All());
  const fs::path file = NewPath();
  predictor.Write({.predictions = file});
  const std::vector<std::string> lines = Lines(Read(file));
  ASSERT_EQ(lines.size(), 151U);
  EXPECT_EQ(lines[0], "id,value");
  EXPECT_NEAR(std::stod(lines[2].substr(2)), graph.NodeFeatures(Ids{1}, "height")[0], 0.3);

  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "not toy-regression",
                    [&] { Predictor::Load(run, graph); }));
}

TEST(ToyTask, GivesOneAnswerOnOneAndThreeWorkers) {
  OnWorkers(3, [](const Workers& workers, const fs::path& run) {
    const Graph graph = Hills();
    const Score together = TrainToy(graph, workers, run).test.value_or(Score());
    const Score alone = TrainToy(graph, {}, {}).test.value_or(Score{.loss = 1});
    EXPECT_NEAR(together.loss, alone.loss, 1e-4);

    workers.Barrier();
    const auto task = std::make_shared<ToyRegression>(graph.NodeFeatureInfo("height"));
    const auto error_on = [&](const Workers& some) {
      return Predictor::Load(run, graph, {some, task}).Evaluate("test").score.Get("mae");
    };
    EXPECT_EQ(error_on(workers), together.Get("mae"));
    EXPECT_EQ(error_on(Workers()), together.Get("mae"));
  });
}

}  // namespace
}  // namespace gannet::test
