#include "training/loop/evaluate.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "training/distributed/agreement.h"
#include "training/metrics/scorer.h"
#include "training/run/module_state.h"

namespace gannet::internal {

namespace {

// The models that are in evaluation mode. The last thread to leave one puts its mode back.
struct ModelsInEvaluation {
  struct Use {
    int threads = 0;
    bool was_training = false;
  };

  static ModelsInEvaluation& Get() {
    static ModelsInEvaluation models;
    return models;
  }

  std::mutex mutex;
  std::map<const torch::nn::Module*, Use> uses;
};

}  // namespace

EvaluationMode::EvaluationMode(torch::nn::Module& model) : model_(model) {
  ModelsInEvaluation& models = ModelsInEvaluation::Get();
  const std::lock_guard lock(models.mutex);
  ModelsInEvaluation::Use& use = models.uses[&model];
  if (use.threads++ == 0) use.was_training = SetTrainingMode(model, false);
}

EvaluationMode::~EvaluationMode() {
  ModelsInEvaluation& models = ModelsInEvaluation::Get();
  const std::lock_guard lock(models.mutex);
  const auto use = models.uses.find(&model_);
  if (--use->second.threads > 0) return;
  SetTrainingMode(model_, use->second.was_training);
  models.uses.erase(use);
}

std::optional<Score> EvaluateUnless(const std::function<bool()>& interrupted,
                                    torch::nn::Module& model, const Examples<BoundBatch>& examples,
                                    const Workers& workers, LoaderOptions options,
                                    const MetricSet& metrics) {
  const EvaluationMode mode(model);
  options.shuffle = false;
  Loader<BoundBatch> loader(examples, workers, options);
  Scorer scorer(metrics);
  int64_t step = 0;
  for (; step < loader.steps_per_epoch() && !interrupted(); ++step) scorer.Add(loader.Get(step)());
  const bool finished = step == loader.steps_per_epoch();
  const std::vector<std::string> parts = workers.Gather(finished ? scorer.Encode() : "");
  if (std::ranges::any_of(parts, &std::string::empty)) return std::nullopt;
  return scorer.Merged(parts);
}

Score EvaluateBound(torch::nn::Module& model, const Examples<BoundBatch>& examples,
                    const Workers& workers, const LoaderOptions& options,
                    const MetricSet& metrics) {
  RequireSameGraph(workers, examples.graph);
  return EvaluateUnless([] { return false; }, model, examples, workers, options, metrics)
      .value_or(Score{});
}

}  // namespace gannet::internal
