#include "gannet/fit.h"

#include <ATen/Context.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/clock.h"
#include "base/fail.h"
#include "base/random.h"
#include "gannet/data_parallel.h"
#include "ops/cpu_device.h"
#include "training/distributed/agreement.h"
#include "training/loop/early_stopping.h"
#include "training/loop/evaluate.h"
#include "training/loop/overflow.h"
#include "training/loop/stop_signals.h"
#include "training/loop/weight_average.h"
#include "training/run/module_state.h"
#include "training/run/run_record.h"

namespace gannet::internal {
namespace {

constexpr size_t kTimedSteps = 4096;

// How many steps are queued behind one before its loss is read. By then a GPU has sent it, or else
// has that much work in hand. Several workers have a loss as soon as they have exchanged gradients.
size_t StepsAhead(const Workers& workers) {
  return TakesCudaPaths(workers.device()) && !workers.backend() ? 2 : 0;
}

void RequireFinite(const char* what, double loss, const Progress& progress) {
  if (std::isfinite(loss)) return;
  throw Overflow(Text("the ", what, " became ", std::isnan(loss) ? "NaN" : "infinite", " in epoch ",
                      progress.epochs.size() + 1, ", after ", progress.step, " steps"));
}

// Adds what decides the steps, so that a run cannot be resumed into another, nor workers differ.
RunOptions Described(const FitOptions& options, const Examples<BoundBatch>& examples,
                     const Workers& workers) {
  RunOptions run = options.run;
  if (!run.graph) run.graph = examples.graph;
  RequireSameGraph(workers, run.graph);
  run.settings.insert({{"seed", Text(options.loader.seed)},
                       {"batch_size", Text(options.loader.batch_size)},
                       {"learning_rate", NumberText(options.adam.learning_rate)},
                       {"weight_decay", NumberText(options.adam.weight_decay)},
                       {"training_examples", Text(examples.count)}});
  if (options.averaging > 0) run.settings.emplace("averaging", NumberText(options.averaging));
  run.notes.insert({{"epochs", Text(options.epochs)},
                    {"patience", Text(options.patience)},
                    {"workers", Text(workers.size())},
                    {"device", Text(workers.device().type())}});
  std::string plan = Text(options.epochs, " ", options.patience);
  for (const auto& [name, value] : run.settings) plan += Text(" ", name, "=", value);
  RequireAgreement(workers, "settings", plan);
  return run;
}

class Trainer {
 public:
  Trainer(torch::nn::Module& model, const Splits<BoundBatch>& splits, const Workers& workers,
          const FitOptions& options)
      : model_(model),
        splits_(splits),
        workers_(workers),
        options_(options),
        parallel_(model, workers),
        adam_(model, options.adam),
        average_(model, options.averaging),
        run_(model, OptimizerState(), workers, Described(options, splits.train, workers)),
        progress_(run_.progress()),
        stopping_(options.run.metrics, options.least_gain, options.leeway) {
    stopping_.Follow(progress_);
  }

  void Train() {
    Loader<BoundBatch> loader(splits_.train, workers_, options_.loader);
    if (!options_.run.folder.empty()) signals_.emplace();
    SetTrainingMode(model_, true);
    try {
      while (!HasEnded()) {
        while (progress_.current.steps < loader.steps_per_epoch()) Step(loader);
        EndEpoch();
      }
      Save();
    } catch (const Overflow& error) {
      Explain(error);
    } catch (...) {
      SaveLastStep();
      throw;
    }
    signals_.reset();
  }

  FitResult Finish() {
    run_.RestoreKeptWeights();
    const std::map<std::string, Score> scores =
        options_.final_scores ? options_.final_scores() : MeasureSplits();
    FitResult result{.progress = progress_, .step_ms = MedianStep()};
    if (scores.contains("train")) result.train = scores.at("train");
    if (scores.contains("val")) result.validation = scores.at("val");
    if (scores.contains("test")) result.test = scores.at("test");
    if (options_.baselines) result.baselines = options_.baselines();
    const bool reports =
        workers_.rank() == 0 && !options_.run.folder.empty() && options_.importance;
    run_.Finish(scores, result.baselines,
                reports ? options_.importance() : std::vector<ColumnImportance>());
    return result;
  }

 private:
  // It has reached the weights, and not yet the progress.
  struct TakenStep {
    std::function<StepResult()> result;
    double data_ms = 0;
    double total_ms = 0;
  };

  int64_t StepsTaken() const { return progress_.step + std::ssize(uncounted_); }

  NamedTensors OptimizerState() const {
    NamedTensors tensors = adam_.state();
    std::ranges::copy(average_.state(), std::back_inserter(tensors));
    return tensors;
  }

  bool HasEnded() const {
    if (std::ssize(progress_.epochs) >= options_.epochs) return true;
    if (options_.patience > 0 && stopping_.waited() >= options_.patience) return true;
    return options_.stop_early && !progress_.epochs.empty() && options_.stop_early(progress_);
  }

  bool Interrupted() const { return signals_ && signals_->received() != 0; }
  [[noreturn]] static void Stop() { Fail(ErrorCode::kUnavailable, kStopped); }

  void Save() {
    saving_ = true;
    run_.Save();
    saving_ = false;
    saved_ = Clock::now();
  }

  // Nothing of an unfinished step has reached the weights or the optimiser.
  void SaveLastStep() {
    if (options_.run.folder.empty() || progress_.step == 0 || saving_) return;
    while (!uncounted_.empty()) CountOldestStep();
    Save();
    if (workers_.rank() == 0 && options_.run.log) {
      options_.run.log(Text("saved step ", progress_.step, " in ", options_.run.folder,
                            "; --resume continues from there"));
    }
  }

  [[noreturn]] void Explain(const Overflow& error) const {
    constexpr double kLargestSaneLoss = 1e4;
    if (std::abs(untrained_loss_) <= kLargestSaneLoss) {
      throw Overflow(Text(error.what(), "; lower the learning rate"));
    }
    throw UnstableModel(
        Text(error.what(), "; the loss was ", untrained_loss_, " before any learning"));
  }

  void Step(Loader<BoundBatch>& loader) {
    TakeStep(loader);
    const bool save = CheckpointIsDue();
    const bool ends_epoch =
        progress_.current.steps + std::ssize(uncounted_) >= loader.steps_per_epoch();
    const size_t ahead = save || ends_epoch ? 0 : StepsAhead(workers_);
    while (uncounted_.size() > ahead) {
      const auto [step, stop] = CountOldestStep();
      if (stop) Stop();
      if (save && uncounted_.empty()) Save();
      if (options_.on_step) options_.on_step(step, progress_);
    }
  }

  void TakeStep(Loader<BoundBatch>& loader) {
    const Clock::time_point start = Clock::now();
    const int64_t step = StepsTaken();
    const BoundBatch forward = loader.Get(step);
    const double data_ms = MillisecondsSince(start);
    at::manual_seed(Stream(options_.loader.seed).Fork(step).Fork(workers_.rank()).state());
    std::function<StepResult()> result = parallel_.StartBackward(forward(), Interrupted());
    adam_.Step();
    average_.Update(step);
    uncounted_.push_back({std::move(result), data_ms, MillisecondsSince(start)});
  }

  // Also gives whether a worker asked to stop.
  std::pair<Steps, bool> CountOldestStep() {
    const Clock::time_point start = Clock::now();
    const TakenStep taken = uncounted_.front();
    const StepResult result = taken.result();
    if (progress_.step == 0) untrained_loss_ = result.loss;
    RequireFinite("loss", result.loss, progress_);
    // An infinite square stops a weight for good, and no later loss need show it.
    if (progress_.step == 0 && !AllFinite(adam_.state())) {
      throw Overflow("the gradients overflowed in the first step");
    }

    const double total_ms = taken.total_ms + MillisecondsSince(start);
    step_ms_.push_back(total_ms);
    if (step_ms_.size() > kTimedSteps) step_ms_.pop_front();
    const Steps step{
        1,
        result.count,
        result.loss,
        {taken.data_ms, total_ms - taken.data_ms - result.reduce_ms, result.reduce_ms}};
    run_.Add(step);
    uncounted_.pop_front();
    return {step, result.stop};
  }

  bool CheckpointIsDue() const {
    return StepsTaken() == 1 || Clock::now() - saved_ >= options_.checkpoint_interval ||
           (options_.checkpoint_steps > 0 && StepsTaken() % options_.checkpoint_steps == 0);
  }

  void EndEpoch() {
    if (progress_.current.examples == 0) {
      Fail(ErrorCode::kFailedPrecondition, "no training example has a label");
    }
    const Epoch& epoch = ValidateAndKeep();
    if (options_.on_epoch) options_.on_epoch(epoch, progress_);
  }

  const Epoch& ValidateAndKeep() {
    const Clock::time_point start = Clock::now();
    const WeightAverage::InUse averaged(average_);
    const std::optional<Score> validation = Measure(splits_.validation);
    if (validation && options_.on_validation) options_.on_validation(*validation);
    const Epoch& epoch = run_.EndEpoch(validation, MillisecondsSince(start));
    const bool last_average = !validation && options_.averaging > 0;
    if (stopping_.Follow(progress_) || last_average) run_.KeepWeights();
    return epoch;
  }

  std::optional<Score> Measure(const Examples<BoundBatch>& examples) {
    if (examples.count == 0) return std::nullopt;
    std::optional<Score> score = EvaluateUnless([&] { return Interrupted(); }, model_, examples,
                                                workers_, options_.loader, options_.run.metrics);
    if (!score) Stop();
    RequireFinite("loss in evaluation", score->loss, progress_);
    return score->count > 0 ? score : std::nullopt;
  }

  std::map<std::string, Score> MeasureSplits() {
    std::map<std::string, Score> scores;
    const auto measure = [&](const char* name, const Examples<BoundBatch>& examples) {
      if (const std::optional<Score> score = Measure(examples)) scores[name] = *score;
    };
    measure("train", splits_.train);
    measure("val", splits_.validation);
    measure("test", splits_.test);
    return scores;
  }

  double MedianStep() {
    if (step_ms_.empty()) {  // A finished run was resumed.
      const Epoch& last = progress_.epochs.back();
      return last.times.training() / static_cast<double>(last.steps);
    }
    const auto middle = step_ms_.begin() + std::ssize(step_ms_) / 2;
    std::ranges::nth_element(step_ms_, middle);
    return *middle;
  }

  torch::nn::Module& model_;
  const Splits<BoundBatch>& splits_;
  const Workers& workers_;
  const FitOptions& options_;
  DataParallel parallel_;
  Adam adam_;
  WeightAverage average_;
  Run run_;
  const Progress& progress_;
  EarlyStopping stopping_;
  std::optional<StopSignals> signals_;
  Clock::time_point saved_ = Clock::now();
  bool saving_ = false;
  double untrained_loss_ = 0;  // Of the first step, if this process took it.
  std::deque<TakenStep> uncounted_;
  std::deque<double> step_ms_;
};

}  // namespace

FitResult FitBound(torch::nn::Module& model, const Splits<BoundBatch>& splits,
                   const Workers& workers, const FitOptions& options) {
  RequireInRange("the number of epochs", options.epochs, 1, INT32_MAX);
  RequireInRange("the patience", options.patience, 0, INT32_MAX);
  Require(splits.train.count > 0, "there are no examples to train on");
  Trainer trainer(model, splits, workers, options);
  trainer.Train();
  return trainer.Finish();
}

}  // namespace gannet::internal
