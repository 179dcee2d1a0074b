#include "training/settings/configure.h"

#include "base/files.h"
#include "training/distributed/gather.h"
#include "training/inputs/graph_statistics.h"
#include "training/inputs/run_splits.h"
#include "training/inputs/training_data.h"
#include "training/settings/auto_recipe.h"
#include "training/settings/edge_recipe.h"
#include "training/settings/recipes.h"
#include "training/settings/settings_table.h"
#include "training/settings/warm_start.h"
#include "training/tasks/builtin_tasks.h"
#include "training/tasks/labelled_nodes.h"
#include "training/trainer/own_graph.h"
#include "training/trainer/trials.h"

namespace gannet::internal {
namespace {

std::vector<uint64_t> NodesSeenBy(const SavedRun& run, const Workers& workers) {
  std::vector<uint64_t> keys;
  if (workers.rank() == 0) keys = TrainingDataOf(run).value_or(TrainingData()).trained_nodes;
  const Array<uint64_t> first = GatherArrays<uint64_t>(workers, keys)[0];
  if (first.empty())
    Fail(ErrorCode::kNotFound, "cannot resume ", run.folder, ": it lacks its ", kTrainingDataFile);
  return {first.begin(), first.end()};
}

std::optional<Job> ResumedJob(const std::filesystem::path& folder, const Graph& graph,
                              const Workers& workers) {
  if (folder.empty()) return std::nullopt;
  const std::filesystem::path file = folder / kCheckpointFile;
  // Only worker 0's machine need have the folder.
  const std::string saved = workers.FromFirst(
      [&] { return HoldsRun(folder) && Exists(file) ? std::string(MappedFile(file).text()) : ""; });
  if (saved.empty()) return std::nullopt;
  SavedRun run = RunIn(ParseRunRecord(saved, file), file);
  if (!IsOwnGraph(run, graph, workers)) {
    Fail(ErrorCode::kFailedPrecondition, "cannot resume ", run.folder, kOtherGraph);
  }
  if (run.config.edge_direction.empty()) run.config.edge_direction = EdgeDirection(graph);
  if (run.config.on_edges) {
    ReadEdgesOf(graph, run, /*hold_out=*/true);
    return Job{graph, std::move(run.config)};
  }
  ReadInputsOf(graph, run);
  if (run.config.warm_start) run.config.earlier_nodes = NodesSeenBy(run, workers);
  return Job{SplitBy(run.config.split_by, graph, *run.config.task), std::move(run.config)};
}

void SetLayers(int64_t layers, bool fanouts_chosen, TrainConfig& config) {
  constexpr int64_t kDeepFanout = 5;
  Require(!fanouts_chosen || layers == config.layers(),
          "--fanouts needs one number for each of the --layers");
  config.fanouts.resize(layers, config.Sampled() ? kDeepFanout : kAllNeighbors);
}

// The task, and the graph with the splits to learn it from.
Job TaskAndSplits(const Json& chosen, const Graph& stored) {
  TrainConfig config = InitialConfig();
  config.target = chosen.value("target", "");
  config.split_by = chosen.value("split_by", "");
  const auto task_on = [&](const Graph& graph) {
    const std::string split = graph.info().splits.empty() ? std::string(kAllNodes) : "train";
    return NewTask(chosen.value("task", ""), graph, config.target, split);
  };
  config.task = task_on(stored);
  // The graph's splits were made for its label.
  if (config.split_by.empty() && config.task->target().name != "label" &&
      !HasLabels(stored, *config.task, "train")) {
    config.split_by = "random";
  }
  const Graph graph = SplitBy(config.split_by, stored, *config.task);
  if (!config.split_by.empty() && config.task->name() == kRegressTask) config.task = task_on(graph);
  return {graph, config};
}

std::vector<TrainConfig> AutoConfigs(const Json& chosen, const Graph& graph, TrainConfig config,
                                     const Log& log) {
  ApplyFlags(chosen, graph, config);
  FitInputs(graph, config);
  config.loss_decides = IsTooFewToRank(*config.task, TargetsIn(graph, config.task, "val"));
  const int64_t layers =
      chosen.contains("layers") || chosen.contains("fanouts") ? config.layers() : 0;
  AutoChoices choices = AutoCandidates(graph, config, layers);
  if (log) log(choices.reason);
  for (TrainConfig& candidate : choices.candidates) LimitWithoutValidation(graph, candidate);
  return std::move(choices.candidates);
}

std::vector<TrainConfig> EdgeConfigs(Json& chosen, const Graph& graph) {
  Require(chosen.value("recipe", kAutoRecipe) == std::string_view(kAutoRecipe),
          "tasks of edges, and embed, take only the recipe auto");
  // These are parts of the blocks, so they ask for some.
  for (const char* part : {"model", "hidden", "heads", "dropout", "layer_norm", "residual"}) {
    if (chosen.contains(part)) chosen.emplace("blocks", true);
  }
  Require(chosen.value("task", "") != kEmbedTask || !chosen.value("blocks", false),
          "a vector of --task embed has no layers to set; see --dimensions and --layers");
  TrainConfig config = InitialConfig();
  ApplyRecipe(kAutoRecipe, config);
  config.on_edges = true;
  ApplyFlags(chosen, graph, config);
  FitEdges(graph, chosen.value("task", ""), config);
  return EdgeCandidates(graph, config);
}

CandidateConfigs NodeCandidates(const Json& chosen, const Graph& graph, const Log& log) {
  const Job begun = TaskAndSplits(chosen, graph);
  const std::string recipe = chosen.value("recipe", DefaultRecipe(begun.graph, *begun.config.task));
  TrainConfig config =
      Recipe(recipe, chosen.value("model", begun.config.model), begun.graph, begun.config.task);
  config.split_by = begun.config.split_by;
  if (!config.IsAuto()) return {begun.graph, {config}};
  return {begun.graph, AutoConfigs(chosen, begun.graph, config, log)};
}

}  // namespace

void ApplyFlags(const Json& chosen, const Graph& graph, TrainConfig& config) {
  Json values = chosen;
  values.erase("edge_features");  // The flag is a switch, and the setting a feature.
  ApplySettings(values, config);
  if (chosen.contains("edge_features")) {
    const bool wanted = chosen["edge_features"];
    if (config.IsAuto()) {
      config.edge_columns = wanted;
    } else {
      config.edge_features = wanted ? graph.EdgeFeatureInfo("features") : FeatureInfo();
    }
  }
  if (chosen.contains("layers")) SetLayers(chosen["layers"], chosen.contains("fanouts"), config);
  const bool plain_auto = config.IsAuto() && !config.blocks && !config.on_edges;
  if (plain_auto) config.input_dropout = 0;  // Its `dropout` is on the inputs too.
  const bool as_in_paper = config.recipe == "paper" || plain_auto;
  if (as_in_paper && config.model == "gat") config.value_dropout = config.dropout;

  Require(config.HasAttention() || !chosen.contains("heads"), "--heads is for gat and gatv2, not ",
          config.model);
  CheckConfig(config);
}

CandidateConfigs CandidatesFor(Json chosen, const Graph& graph, const Log& log) {
  if (const std::string init = chosen.value("init", ""); !init.empty()) {
    Job job = WarmJob(init, chosen, graph, log);
    return {job.graph, {std::move(job.config)}};
  }
  CandidateConfigs candidates = AsksForEdges(chosen, graph.info())
                                    ? CandidateConfigs{graph, EdgeConfigs(chosen, graph)}
                                    : NodeCandidates(chosen, graph, log);
  for (TrainConfig& config : candidates.configs) ApplyFlags(chosen, candidates.graph, config);
  return candidates;
}

Job Configure(const Json& chosen, const std::filesystem::path& resumed, const Graph& graph,
              const Workers& workers, const Log& log) {
  if (std::optional<Job> job = ResumedJob(resumed, graph, workers)) {
    ApplyFlags(chosen, job->graph, job->config);
    ReadNegatives(job->config);
    return *std::move(job);
  }
  const auto [divided, configs] = CandidatesFor(chosen, graph, log);
  // Trials tell nothing unless they may run until they stop by themselves.
  constexpr int64_t kFewestEpochsOfATrial = 100;
  if (chosen.value("patience", 1) == 0 ||
      chosen.value("epochs", kFewestEpochsOfATrial) < kFewestEpochsOfATrial) {
    return {divided, configs[0]};
  }
  return {divided, BestOnValidation(divided, configs, workers, log)};
}

}  // namespace gannet::internal
