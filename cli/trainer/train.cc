#include "cli/trainer/train.h"

#include "cli/trainer/printing.h"
#include "cli/trainer/progress_bar.h"
#include "cli/trainer/worker.h"
#include "gannet/task.h"
#include "training/distributed/agreement.h"
#include "training/distributed/launch_variables.h"
#include "training/loop/thread_governor.h"
#include "training/settings/configure.h"
#include "training/trainer/trainer.h"
#include "training/tuning/tuner.h"

namespace gannet::cli {
namespace {

using internal::Require;
using internal::TrainConfig;

// One worker's part of `gannet train` or `gannet tune`.
class Training {
 public:
  explicit Training(const TrainFlags& flags) : flags_(flags), workers_(JoinWorkers(flags)) {
    start_up_.EndStage("meeting");
    if (flags.threads == 0 && !internal::UserChoseThreads()) governor_.emplace();
  }

  void Run(const GraphArgument& argument) {
    const Graph stored = OpenGraph(argument, workers_);
    internal::RequireSameGraph(workers_, stored);
    start_up_.EndStage("graph");
    TrainingResult result;
    const auto [graph, config] =
        flags_.tune ? Tuned(stored, result)
                    : internal::Configure(flags_.settings, flags_.resume ? flags_.run : "", stored,
                                          workers_, FirstLog());
    start_up_.EndStage(StartUp::kSettings);
    Require(flags_.repeats == 1 || !config.warm_start || config.first_weights,
            "a resumed run has lost the weights of its --init, so it cannot be repeated");
    if (workers_.rank() == 0) Announce(flags_, config, graph, workers_);
    FitOptions options = CommonOptions();
    options.run = {.folder = flags_.run,
                   .existing = flags_.tune ? ExistingRun::kResume : Existing(),
                   .notes = {{"graph", flags_.graph.text}}};
    result.seeds.push_back(TrainWithProgress(graph, config, options));
    for (TrainConfig again = config; std::ssize(result.seeds) < flags_.repeats;) {
      again.seed = again.NextSeed();
      again.baselines = false;
      if (workers_.rank() == 0) LogLine(internal::Text("again with seed ", again.seed));
      result.seeds.push_back(TrainWithProgress(graph, again, CommonOptions()));
    }
    if (workers_.rank() != 0) return;
    PrintResult(flags_, result, {config.task->metrics(), config.on_edges ? "edges" : "nodes"},
                graph);
  }

 private:
  Log FirstLog() const { return workers_.rank() == 0 ? LogLine : Log(); }

  ExistingRun Existing() const {
    if (flags_.resume) return ExistingRun::kResume;
    return flags_.force ? ExistingRun::kReplace : ExistingRun::kRefuse;
  }

  FitOptions CommonOptions() {
    FitOptions options{.checkpoint_steps = flags_.checkpoint_steps};
    if (flags_.checkpoint_seconds)
      options.checkpoint_interval = std::chrono::seconds(*flags_.checkpoint_seconds);
    options.loader.threads = flags_.loader_threads.value_or(options.loader.threads);
    options.loader.most_threads = flags_.loader_threads.value_or(0);
    options.on_step = [this](const Steps& step, const Progress&) {
      if (governor_) governor_->Update();
      if (std::exchange(first_step_, false))
        start_up_.Finish(step, workers_.rank(), flags_.timings);
    };
    return options;
  }

  internal::Job Tuned(const Graph& stored, TrainingResult& result) {
    const internal::TuningResult tuned = internal::Tune(
        flags_.settings, stored, workers_,
        {flags_.run, Existing(), {flags_.trials, flags_.minutes}, CommonOptions(), FirstLog()});
    result.trials = tuned.trials;
    result.tuned_flags = tuned.flags;
    return tuned.job;
  }

  FitResult TrainWithProgress(const Graph& graph, const TrainConfig& config,
                              FitOptions options) const {
    const int64_t examples = internal::TrainingExamples(graph, config);
    ProgressBar bar(config.epochs,
                    config.batch_size > 0 ? (examples - 1) / config.batch_size + 1 : 1,
                    MetricsOf(config));
    options.run.log = [&](const std::string& line) { bar.Say(line); };
    options.on_step = [&, common = options.on_step](const Steps& step, const Progress& progress) {
      common(step, progress);
      if (workers_.rank() == 0) bar.Show(progress);
    };
    options.on_epoch = [&](const Epoch&, const Progress& progress) {
      if (workers_.rank() == 0) bar.Show(progress);
    };
    return internal::Train(graph, config, workers_, options);
  }

  const TrainFlags& flags_;
  StartUp start_up_;
  Workers workers_;
  std::optional<internal::ThreadGovernor> governor_;
  bool first_step_ = true;
};

}  // namespace

void Train(const TrainFlags& flags) {
  Require(!flags.resume || !flags.run.empty(), "--resume needs -o RUN");
  OnWorkers(flags, [&](const GraphArgument& graph) { Training(flags).Run(graph); });
}

}  // namespace gannet::cli
