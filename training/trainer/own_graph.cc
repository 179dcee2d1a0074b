#include "training/trainer/own_graph.h"

#include <algorithm>
#include <cmath>

#include "gannet/fit.h"
#include "training/distributed/agreement.h"
#include "training/tasks/labelled_nodes.h"
#include "training/trainer/builtin_model.h"
#include "training/trainer/node_batches.h"

namespace gannet::internal {
namespace {

// A stored run without a fingerprint knows its graph by its size, and by the validation loss that
// its best weights had.
bool RepeatsItsValidation(const SavedRun& run, const Graph& graph, const Workers& workers) {
  const TrainConfig& config = run.config;
  const auto has = [&](const char* name, const std::string& value) {
    return run.settings.contains(name) && run.settings.at(name) == value;
  };
  FeatureInfo features = graph.NodeFeatureInfo(config.features.name);
  features.columns.clear();
  if (!has("graph_size", SizeOf(graph)) || features != config.features ||
      std::ranges::count(graph.info().node_features, config.label) == 0 ||
      !HasLabels(graph, *config.task, config.train_split) ||
      !has("training_examples", Text(SplitSize(graph, config.train_split)))) {
    return false;
  }
  const int64_t kept = run.progress.kept_epoch;
  if (kept < 1 || kept > std::ssize(run.progress.epochs)) return true;
  const std::optional<Score>& recorded = run.progress.epochs[kept - 1].validation;
  if (!recorded || !HasLabels(graph, *config.task, "val")) return false;
  const auto model = LoadModel(run, workers.device()).network;
  const NodeQuery query = PlainQuery(graph, config, workers.device());
  const Score score = Evaluate(
      *model, NodeBatches(graph, config, "val", query), TaskLoss(*model, *config.task), workers,
      {config.batch_size, static_cast<uint64_t>(config.seed)}, config.task->metrics());
  return std::abs(score.loss - recorded->loss) <= 1e-6 + 1e-4 * recorded->loss;
}

}  // namespace

std::string SizeOf(const Graph& graph) {
  return Text(graph.info().nodes, " nodes, ", graph.info().edges, " edges");
}

bool IsOwnGraph(const SavedRun& run, const Graph& graph, const Workers& workers) {
  RequireSameGraph(workers, graph);
  const auto fingerprint = run.settings.find(kFingerprintSetting);
  if (fingerprint == run.settings.end())
    return !run.config.IsAuto() && RepeatsItsValidation(run, graph, workers);
  return fingerprint->second == graph.Fingerprint();
}

std::optional<TrainingData> TrainingDataOf(const SavedRun& run) {
  const auto fingerprint = run.settings.find(kFingerprintSetting);
  if (fingerprint == run.settings.end()) return std::nullopt;
  return ReadTrainingData(run.folder, fingerprint->second);
}

}  // namespace gannet::internal
