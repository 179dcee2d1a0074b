#include "cli/trainer/train.h"

#include <iomanip>
#include <iostream>

#include "base/json.h"
#include "cli/launch/local_servers.h"
#include "cli/launch/local_workers.h"
#include "cli/trainer/progress_bar.h"
#include "cli/trainer/worker.h"
#include "training/distributed/agreement.h"
#include "training/distributed/launch_variables.h"
#include "training/loop/thread_governor.h"
#include "training/settings/configure.h"
#include "training/trainer/trainer.h"

namespace gannet::cli {
namespace {

using internal::Require;
using internal::Text;
using internal::TrainConfig;
using OrderedJson = nlohmann::ordered_json;

void AddScore(OrderedJson& json, const std::string& prefix, const std::optional<Score>& score) {
  if (!score) return;
  for (const auto& [name, value] : internal::Figures(*score)) json[prefix + name] = value;
}

void PrintScore(const std::string& split, const std::optional<Score>& score) {
  if (!score) return;
  std::cout << std::fixed << std::setprecision(4) << std::left << std::setw(5) << split
            << " accuracy " << score->accuracy.value_or(0) << "  loss " << score->loss;
  if (score->macro_f1) std::cout << "  macro F1 " << *score->macro_f1;
  if (score->micro_f1) std::cout << "  micro F1 " << *score->micro_f1;
  if (score->roc_auc) std::cout << "  ROC AUC " << *score->roc_auc;
  std::cout << "  (" << score->count << " nodes)\n";
}

void PrintResult(const TrainFlags& flags, const FitResult& result, const Graph& graph) {
  const Progress& progress = result.progress;
  const int64_t best = progress.kept_epoch > 0 ? progress.kept_epoch : std::ssize(progress.epochs);
  const CacheStats cache = graph.cache_stats();
  const bool cached = cache.hits + cache.misses > 0;
  if (cached) {
    LogLine(Text("the feature cache had ", std::lround(100 * cache.hit_rate()),
                 "% of the rows asked for"));
  }
  LogLine(Text(std::fixed, std::setprecision(2), result.step_ms,
               " ms a step; the weights of epoch ", best,
               flags.run.empty() ? " were not saved (-o RUN does that)"
                                 : " are in " + flags.run + ", with report.html"));
  if (!flags.json) {
    PrintScore("train", result.train);
    PrintScore("val", result.validation);
    PrintScore("test", result.test);
    return;
  }
  OrderedJson json;
  AddScore(json, "test_", result.test);
  AddScore(json, "val_", result.validation);
  AddScore(json, "train_", result.train);
  json["epochs"] = progress.epochs.size();
  json["best_epoch"] = best;
  json["steps"] = progress.step;
  json["step_ms"] = result.step_ms;
  if (cached) json["cache_hit_rate"] = cache.hit_rate();
  std::cout << internal::JsonText(json) << '\n';
}

std::string DescribeWorkers(const TrainFlags& flags, const Workers& workers) {
  const auto counted = [](int count, const char* noun) {
    return Text(count, " ", noun, count == 1 ? "" : "s");
  };
  std::string text = Text(counted(workers.size(), "worker"), " on ", flags.device, " with ",
                          counted(workers.threads(), "thread"));
  if (workers.size() > 1) text += " each";
  if (workers.backend())
    text += workers.backend() == Backend::kNccl ? ", over NCCL" : ", over Gloo";
  return text;
}

FitResult TrainWithProgress(const TrainFlags& flags, const Graph& graph, const TrainConfig& config,
                            const Workers& workers, StartUp& start_up) {
  const int64_t nodes = internal::SplitSize(graph, config.train_split);
  ProgressBar bar(config.epochs, config.batch_size > 0 ? (nodes - 1) / config.batch_size + 1 : 1);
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
  const Graph graph = OpenGraph(argument, workers);
  internal::RequireSameGraph(workers, graph);
  const TrainConfig config = Configure(flags, graph, workers);
  start_up.EndStage("graph");
  if (workers.rank() == 0) {
    Announce(config, graph);
    LogLine(DescribeWorkers(flags, workers));
  }
  const FitResult result = TrainWithProgress(flags, graph, config, workers, start_up);
  if (workers.rank() == 0) PrintResult(flags, result, graph);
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

void Eval(const TrainFlags& flags) {
  const Workers workers = JoinWorkers(flags);
  const internal::SavedRun run = internal::ReadRun(flags.run, LogLine);
  std::string split = flags.split;
  if (split.empty()) split = run.config.TrainsOnAllNodes() ? kAllNodes : "test";
  const auto [score, all_seen, left_out] =
      internal::EvaluateRun(run, OpenGraph(flags.graph, workers), split, workers);
  if (workers.rank() != 0) return;
  if (all_seen) LogLine("this run trained on every label, so this is a training figure");
  if (left_out > 0) LogLine(Text("leaving out ", left_out, " nodes that the run trained on"));
  const std::string kind = all_seen ? "train" : split;
  if (!flags.json) {
    PrintScore(kind, score);
    return;
  }
  OrderedJson json = {{"split", split}, {"nodes", score.count}};
  AddScore(json, "", score);
  AddScore(json, kind + "_", score);
  std::cout << internal::JsonText(json) << '\n';
}

}  // namespace gannet::cli
