#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gannet/adam.h"
#include "gannet/loader.h"
#include "gannet/loss.h"
#include "gannet/run.h"

// The training loop, for any model, batch and loss. It is made of Loader, DataParallel, Adam and
// Run, which a loop of your own can use too.
//
//   gannet::Workers workers = gannet::Workers::Join();
//   auto examples = [&](const char* split) { return gannet::NodeExamples(graph, split, query); };
//   gannet::Fit(*model, gannet::Splits{examples("train"), examples("val")},
//               [&](const auto& batch) { return gannet::ClassLoss(model(batch), batch.labels); },
//               workers, {.epochs = 100, .run = {.folder = "runs/first"}});
namespace gannet {

template <class Item>
struct Splits {
  Examples<Item> train;
  Examples<Item> validation = {};  // This and `test` may have no examples.
  Examples<Item> test = {};
};
template <class Item, class... More>
Splits(Examples<Item>, More...) -> Splits<Item>;

struct FitOptions {
  int64_t epochs = 1;  // At most, those of a resumed run included.
  // Stops after this many epochs in which no validation figure reached its best. 0: never.
  int64_t patience = 0;
  LoaderOptions loader;
  AdamOptions adam;
  RunOptions run;
  // A checkpoint is written after the first step, after the last, and as often as these ask.
  std::chrono::seconds checkpoint_interval{30};
  int64_t checkpoint_steps = 0;
  // Called on every worker. One worker on a GPU does not wait for a step's loss, so the model may
  // be up to two steps further when `on_step` hears of one.
  std::function<void(const Steps& step, const Progress&)> on_step;
  std::function<void(const Epoch& epoch, const Progress&)> on_epoch;
  // Gives the final scores, named "train", "val" and "test", in place of a pass over the splits'
  // batches. Every worker calls it once the model has its final weights.
  std::function<std::map<std::string, Score>()> final_scores;
  // Gives what the report sets the final scores beside. Every worker calls it after those.
  std::function<std::vector<Baseline>()> baselines;
  // Called with each epoch's validation score before the epoch's weights may be kept. So it can
  // store what it chooses there, such as a threshold, in a buffer of the model.
  std::function<void(const Score& validation)> on_validation;
  // Above 0, the weights that are validated and kept are a moving average of the trained ones, of
  // which each step keeps this share. That smooths out the noise of the last steps.
  double averaging = 0;
  // Above 0, the patience starts again only when the validation loss or the deciding metric beats
  // its best by this much, and not when one equals it.
  double least_gain = 0;
  // Asked on every worker before each epoch but the first. All must answer alike; true ends the
  // training.
  std::function<bool(const Progress&)> stop_early;
  // Gives the report its columns, the most important first. Worker 0 calls it last, if there is a
  // run folder.
  std::function<std::vector<ColumnImportance>()> importance;
  // Above 0, an epoch whose deciding metric is less than this below the highest is still the best
  // if its loss is a tenth lower. A ranking can be at its best long before the probabilities are
  // right.
  double leeway = 0;
};

struct FitResult {
  Progress progress;
  double step_ms = 0;  // The median of the latest steps.
  // In evaluation mode, with the weights that the model now has. Absent if nothing was labelled.
  Score train;
  std::optional<Score> validation;
  std::optional<Score> test;
  std::vector<Baseline> baselines;
};

namespace internal {

// A batch, bound to the function that takes its loss.
using BoundBatch = std::function<Loss()>;

template <class Item, class Forward>
Examples<BoundBatch> Bind(const Examples<Item>& examples, Forward& forward) {
  return WrapBatches<BoundBatch>(examples, [&forward](auto positions, const auto& make) {
    if (positions.empty()) return BoundBatch([] { return Loss{}; });
    const auto item = std::make_shared<Item>(make());
    return BoundBatch([item, &forward] { return forward(*item); });
  });
}

FitResult FitBound(torch::nn::Module& model, const Splits<BoundBatch>& splits,
                   const Workers& workers, const FitOptions& options);
Score EvaluateBound(torch::nn::Module& model, const Examples<BoundBatch>& examples,
                    const Workers& workers, const LoaderOptions& options, const MetricSet& metrics);

}  // namespace internal

// Trains with Adam. `forward` takes a batch to its Loss; neither it nor the query sees an empty
// one.
//
// The model ends with the weights of its best epoch on the validation examples: by the deciding
// metric of `options.run.metrics`, and among equals by loss. Without validation it ends with the
// last. A loss that is not finite is an error. With a run folder, any other error first saves a
// checkpoint, and so does a signal that would end the process, which then throws kUnavailable.
//
// LibTorch's generator is seeded before each step, so a model that draws from it resumes exactly.
template <class Item, class Forward>
FitResult Fit(torch::nn::Module& model, const Splits<Item>& splits, Forward forward,
              const Workers& workers, const FitOptions& options) {
  Splits<internal::BoundBatch> bound;
  bound.train = internal::Bind(splits.train, forward);
  bound.validation = internal::Bind(splits.validation, forward);
  bound.test = internal::Bind(splits.test, forward);
  return internal::FitBound(model, bound, workers, options);
}

// Scores each example once, in evaluation mode and without gradients. Every worker gets the result.
template <class Item, class Forward>
Score Evaluate(torch::nn::Module& model, const Examples<Item>& examples, Forward forward,
               const Workers& workers, const LoaderOptions& options = {},
               const MetricSet& metrics = ClassMetrics()) {
  return internal::EvaluateBound(model, internal::Bind(examples, forward), workers, options,
                                 metrics);
}

}  // namespace gannet
