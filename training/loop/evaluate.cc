#include "training/loop/evaluate.h"

#include <algorithm>

#include "training/distributed/agreement.h"
#include "training/metrics/scorer.h"
#include "training/run/module_state.h"

namespace gannet::internal {

EvaluationMode::EvaluationMode(torch::nn::Module& model)
    : model_(model), was_training_(SetTrainingMode(model, false)) {}

EvaluationMode::~EvaluationMode() { SetTrainingMode(model_, was_training_); }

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
