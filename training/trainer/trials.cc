#include "training/trainer/trials.h"

#include <ATen/ATen.h>

#include <cmath>
#include <iomanip>

#include "training/inference/batchwise.h"
#include "training/inference/scoring.h"
#include "training/inputs/graph_statistics.h"
#include "training/metrics/scorer.h"
#include "training/settings/settings_table.h"
#include "training/tasks/labelled_nodes.h"
#include "training/trainer/edge_trainer.h"
#include "training/trainer/trainer.h"

namespace gannet::internal {
namespace {

std::map<std::string, Score> ConstantNodeScores(const Graph& graph, const TrainConfig& config,
                                                const Workers& workers) {
  constexpr int64_t kValuesInABatch = 1 << 20;
  const at::Tensor output =
      at::tensor(ConstantOutput(*config.task, TargetsIn(graph, config.task, config.train_split)));
  torch::nn::Module no_model;
  const Inference constant = ByBatch(
      graph, no_model,
      [&](std::span<const NodeId> nodes) { return output.expand({std::ssize(nodes), -1}); },
      1 + kValuesInABatch / output.numel());
  return ScoreSplits(graph, *config.task, constant, HeldOutSplits(graph, config),
                     {.workers = workers});
}

Baseline ConstantBaseline(const Graph& graph, const TrainConfig& config, const Workers& workers) {
  const bool classes = !config.label.classes.empty();
  return {.name = classes ? "majority" : "mean",
          .title = classes ? "the majority class" : "the mean",
          .scores = config.edges ? ConstantEdgeScores(config)
                                 : ConstantNodeScores(graph, config, workers)};
}

Baseline EdgelessBaseline(const Graph& graph, TrainConfig config, const Workers& workers) {
  config.baselines = false;
  config.first_weights = nullptr;
  config.inputs = std::make_shared<EncodedGraph>(config.inputs->WithoutEdges());
  const FitResult result = Train(graph, config, workers, {});
  Baseline baseline{.name = "no_edges", .title = "the model without edges"};
  if (result.validation) baseline.scores["val"] = *result.validation;
  if (result.test) baseline.scores["test"] = *result.test;
  return baseline;
}

// On very few validation nodes, blocks that learned their labels by heart often lead by luck. So
// they must beat a plain model by about a standard error.
double HeadStart(const TrainConfig& candidate, const Score& validation) {
  constexpr int64_t kFewestForAnEvenRace = 100;
  const bool plain_classifier =
      !candidate.blocks && !candidate.on_edges && !candidate.label.classes.empty();
  if (!plain_classifier || validation.count >= kFewestForAnEvenRace) return 0;
  return 0.5 / std::sqrt(static_cast<double>(std::max<int64_t>(validation.count, 1)));
}

}  // namespace

Merit MeritOf(const TrainConfig& config, const Score& validation) {
  const Metric metric = DecidingMetric(MetricsOf(config), validation);
  const double value = validation.Get(metric.name).value_or(0);
  return {metric.better == Better::kHigher ? value : -value, validation.loss,
          Text("val ", metric.title, " ", std::fixed, std::setprecision(4), value)};
}

Progress TrainUntested(const Graph& graph, TrainConfig config, const Workers& workers,
                       FitOptions options) {
  options.final_scores = [] { return std::map<std::string, Score>(); };
  config.baselines = false;
  return Train(graph, config, workers, std::move(options)).progress;
}

Score KeptValidation(const Progress& progress) {
  return progress.epochs.at(progress.kept_epoch - 1).validation.value_or(Score());
}

TrainConfig BestOnValidation(const Graph& graph, const std::vector<TrainConfig>& candidates,
                             const Workers& workers, const Log& log) {
  std::vector<TrainConfig> distinct;
  for (const TrainConfig& candidate : candidates) {
    const bool known = std::ranges::count(distinct, SettingValues(candidate), SettingValues) > 0;
    if (!known) distinct.push_back(candidate);
  }
  if (distinct.size() == 1 || !HasValidation(graph, distinct[0])) {
    return distinct[0];
  }

  // Each worker trains each candidate alone. Shared steps would round differently for each number
  // of workers, and so might choose another model.
  std::vector<Merit> merits;
  for (const TrainConfig& candidate : distinct) {
    const Score validation = KeptValidation(TrainUntested(graph, candidate, workers.Alone(), {}));
    merits.push_back(MeritOf(candidate, validation));
    merits.back().value += HeadStart(candidate, validation);
    workers.Barrier();
    if (!log) continue;
    log(Text("trial ", merits.size(), " of ", distinct.size(), ", ", DescribeModel(candidate),
             ", weight decay ", candidate.weight_decay,
             candidate.consistency > 0 ? Text(", consistency ", candidate.consistency) : "", ": ",
             merits.back().text));
  }
  const std::string best = workers.FromFirst(
      [&] { return Text(std::ranges::max_element(merits, {}, &Merit::order) - merits.begin()); });
  return distinct.at(std::stoul(best));
}

std::vector<Baseline> Baselines(const Graph& graph, const TrainConfig& config,
                                const Workers& workers, const Log& log) {
  if (config.edges && config.label.name.empty()) return LinkBaselines(config, workers);
  if (config.edges) return {ConstantBaseline(graph, config, workers)};
  if (HeldOutSplits(graph, config).empty()) return {};
  std::vector baselines{ConstantBaseline(graph, config, workers)};
  if (config.inputs && graph.info().edges > 0) {
    if (log) log("training the same model without edges, to compare (--no-baselines skips this)");
    baselines.push_back(EdgelessBaseline(graph, config, workers));
  }
  return baselines;
}

}  // namespace gannet::internal
