#include "cli/trainer/train.h"

#include "cli/launch/local_servers.h"
#include "cli/launch/local_workers.h"
#include "cli/trainer/printing.h"
#include "cli/trainer/progress_bar.h"
#include "cli/trainer/worker.h"
#include "gannet/task.h"
#include "training/distributed/agreement.h"
#include "training/distributed/launch_variables.h"
#include "training/loop/thread_governor.h"
#include "training/settings/configure.h"
#include "training/trainer/trainer.h"

namespace gannet::cli {
namespace {

using internal::Require;
using internal::TrainConfig;

FitResult TrainWithProgress(const TrainFlags& flags, const Graph& graph, const TrainConfig& config,
                            const Workers& workers, StartUp& start_up) {
  const int64_t examples = internal::TrainingExamples(graph, config);
  ProgressBar bar(config.epochs, config.batch_size > 0 ? (examples - 1) / config.batch_size + 1 : 1,
                  MetricsOf(config));
  FitOptions options{.run = {.folder = flags.run,
                             .notes = {{"graph", flags.graph.text}},
                             .log = [&](const std::string& line) { bar.Say(line); }},
                     .checkpoint_steps = flags.checkpoint_steps};
  if (flags.resume) options.run.existing = ExistingRun::kResume;
  if (flags.force) options.run.existing = ExistingRun::kReplace;
  if (flags.checkpoint_seconds)
    options.checkpoint_interval = std::chrono::seconds(*flags.checkpoint_seconds);
  options.loader.threads = flags.loader_threads.value_or(options.loader.threads);
  std::optional<internal::ThreadGovernor> governor;
  if (flags.threads == 0 && internal::Variable("OMP_NUM_THREADS").empty()) governor.emplace();
  bool first = true;
  options.on_step = [&](const Steps& step, const Progress& progress) {
    if (governor) governor->Update();
    if (std::exchange(first, false)) start_up.Finish(step, workers.rank(), flags.timings);
    if (workers.rank() == 0) bar.Show(progress);
  };
  options.on_epoch = [&](const Epoch&, const Progress& progress) {
    if (workers.rank() == 0) bar.Show(progress);
  };
  return internal::Train(graph, config, workers, options);
}

void TrainAsWorker(const TrainFlags& flags, const GraphArgument& argument) {
  StartUp start_up;
  const Workers workers = JoinWorkers(flags);
  start_up.EndStage("meeting");
  const Graph stored = OpenGraph(argument, workers);
  internal::RequireSameGraph(workers, stored);
  const auto [graph, config] =
      internal::Configure(flags.settings, flags.resume ? flags.run : "", stored, workers,
                          workers.rank() == 0 ? LogLine : Log());
  start_up.EndStage("graph");
  if (workers.rank() == 0) Announce(flags, config, graph, workers);
  const FitResult result = TrainWithProgress(flags, graph, config, workers, start_up);
  if (workers.rank() == 0)
    PrintResult(flags, result, {config.task->metrics(), config.on_edges ? "edges" : "nodes"},
                graph);
}

}  // namespace

void Train(const TrainFlags& flags) {
  Require(!flags.resume || !flags.run.empty(), "--resume needs -o RUN");
  if (StartedByLauncher()) {
    ReportingToLauncher(
        [&] { TrainAsWorker(flags, GraphFromLauncher(flags.graph, flags.shards > 0)); });
    return;
  }
  const int launched = internal::ReadLaunch().value_or(internal::Launch{}).size;
  Require(launched == 1 || flags.workers == 0 || flags.workers == launched, "the launcher started ",
          launched, " workers, and --workers asks for ", flags.workers, "; leave that flag out");
  Require(launched == 1 || flags.shards == 0,
          "with --shards, each of the launcher's workers would ",
          "start servers of its own; start them once with gannet serve, and give their addresses");
  Require(!flags.graph.text.empty(), "GRAPH is empty");
  std::optional<LocalServers> servers;
  if (flags.shards > 0) servers.emplace(flags.graph, flags.shards);
  const GraphArgument graph = servers ? servers->Serving(flags.graph) : flags.graph;
  if (launched == 1 && flags.workers > 1) {
    RunLocalWorkers(flags.command, flags.workers, graph);
  } else {
    TrainAsWorker(flags, graph);
  }
}

}  // namespace gannet::cli
