#include "training/trainer/edge_trainer.h"

#include <ATen/ATen.h>

#include "gannet/edge_predictor.h"
#include "gannet/task.h"
#include "training/edges/edge_batches.h"
#include "training/edges/link_ranking.h"
#include "training/explain/explain_link.h"
#include "training/inputs/graph_statistics.h"
#include "training/metrics/scorer.h"

namespace gannet::internal {
namespace {

EdgeBatchOptions BatchOptionsOf(const TrainConfig& config, at::Device device) {
  return {.fanouts = config.fanouts,
          .negatives = std::max<int64_t>(config.sampled_negatives, 1),
          .device = device};
}

// `score` takes a split and its given negatives, if any.
std::map<std::string, Score> OfHeldOutEdges(
    const TrainConfig& config,
    const std::function<Score(const std::string&, std::span<const Link>)>& score) {
  std::map<std::string, Score> scores;
  for (const char* split : {"val", "test"}) {
    if (config.edges->links(split).empty()) continue;
    std::span<const Link> negatives;
    if (config.given_negatives.contains(split)) negatives = config.given_negatives.at(split);
    scores[split] = score(split, negatives);
  }
  return scores;
}

}  // namespace

FitResult FitOnEdges(const TrainConfig& config, const BuiltInModel& model, const Workers& workers,
                     const FitOptions& options) {
  const Splits<EdgeBatch> splits = config.edges->Batches(BatchOptionsOf(config, workers.device()));
  const auto loss = [&](const EdgeBatch& batch) {
    return config.task->LossOf(model.of_edges.ptr()->forward(batch), batch.labels);
  };
  return Fit(model.module(), splits, loss, workers, options);
}

std::map<std::string, Score> FinalEdgeScores(const TrainConfig& config, const BuiltInModel& model,
                                             const Workers& workers) {
  const EdgePredictor predictor(model.of_edges, *config.edges, config.fanouts, config.seed,
                                {.workers = workers, .task = TaskOf(config, model)});
  return OfHeldOutEdges(config, [&](const std::string& split, std::span<const Link> negatives) {
    return predictor.Evaluate(split, negatives);
  });
}

TargetStream TrainingEdgeTargets(const TrainConfig& config) {
  return [&config](const TakeTargets& take) {
    take(LabelsOf(EdgeSetState::Of(*config.edges), config.edges->links("train")));
  };
}

std::vector<ColumnImportance> ImportanceForEdges(const TrainConfig& config,
                                                 const BuiltInModel& model, at::Device device) {
  const SampledModel sampled{model.of_edges,
                             *config.edges,
                             BatchOptionsOf(config, device),
                             {static_cast<uint64_t>(config.seed)}};
  return LinkImportance(sampled, *config.task, "val");
}

std::vector<Baseline> LinkBaselines(const TrainConfig& config, const Workers& workers) {
  const EdgeSet& edges = *config.edges;
  const auto ranked_by = [&](const PairScorer& scorer) {
    return OfHeldOutEdges(config, [&](const std::string& split, std::span<const Link> negatives) {
      return RankLinks(edges, scorer, split, negatives, workers);
    });
  };
  std::vector<Baseline> baselines{{"popularity", "popularity", ranked_by(PopularityScorer(edges))}};
  if (!edges.bipartite() || edges.inputs().edges().info().edges_by_type.size() > 2) {
    baselines.push_back(
        {"common_neighbors", "common neighbours", ranked_by(CommonNeighborScorer())});
  }
  return baselines;
}

std::map<std::string, Score> ConstantEdgeScores(const TrainConfig& config) {
  const at::Tensor output = at::tensor(ConstantOutput(*config.task, TrainingEdgeTargets(config)));
  return OfHeldOutEdges(config, [&](const std::string& split, std::span<const Link>) {
    const at::Tensor targets =
        LabelsOf(EdgeSetState::Of(*config.edges), config.edges->links(split));
    Scorer scorer(config.task->metrics());
    scorer.Add(config.task->LossOf(output.expand({targets.size(0), -1}), targets));
    return scorer.Merged({scorer.Encode()});
  });
}

}  // namespace gannet::internal
