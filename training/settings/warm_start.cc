#include "training/settings/warm_start.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "base/quoted.h"
#include "graph_engine/schema.h"
#include "training/edges/edge_set_state.h"
#include "training/inputs/other_graph.h"
#include "training/inputs/run_splits.h"
#include "training/inputs/usable_columns.h"
#include "training/settings/edge_recipe.h"
#include "training/settings/recipes.h"
#include "training/settings/settings_table.h"
#include "training/tasks/builtin_tasks.h"
#include "training/tasks/target_column.h"
#include "training/trainer/own_graph.h"

namespace gannet::internal {
namespace {

// They come after the old ones, so that the head's old weights keep their places.
void AddNewClasses(const Graph& graph, TrainConfig& config, const Log& log) {
  if (config.task_name != kClassifyTask) return;
  FeatureInfo label = config.label;
  for (const std::string& name : DescribeTarget(graph, label.name, kClassifyTask).classes) {
    if (std::ranges::count(label.classes, name) > 0) continue;
    label.classes.push_back(name);
    if (log) log(Text("the class ", Quoted(name), " is new"));
  }
  if (label.width > 1) label.width = std::ssize(label.classes);
  config.task = NewTask(kClassifyTask, config.label = label);
}

// A model without encoders trains on the numbers as they are stored.
void TakeStoredFeatures(const Graph& graph, TrainConfig& config) {
  const auto take = [](const FeatureInfo& stored, FeatureInfo& own) {
    if (stored.width != own.width || stored.columns != own.columns ||
        stored.scaling != own.scaling) {
      Fail(ErrorCode::kFailedPrecondition, "this graph has ", DescribeFeature(stored),
           ", and the run's had ", DescribeFeature(own),
           "; import it with the same columns and flags, or train without --init");
    }
    own = stored;
  };
  take(PlainFeatures(graph.info(), config), config.features);
  if (config.UsesEdgeFeatures())
    take(graph.EdgeFeatureInfo(config.edge_features.name), config.edge_features);
}

Graph PrepareForNodes(const Graph& graph, SavedRun& run, const Log& log) {
  TrainConfig& config = run.config;
  std::optional<TrainingData> data = TrainingDataOf(run);
  if (!data) {
    Fail(ErrorCode::kFailedPrecondition, run.folder,
         " does not record which nodes it trained on, and ",
         "those must not be tested; to add the record, run gannet train with --resume on its own "
         "graph");
  }
  CheckDirection(graph, config.edge_direction, data);
  config.earlier_nodes = std::move(data->trained_nodes);
  AddNewClasses(graph, config, log);
  if (config.IsAuto()) {
    ReadInputsOf(graph, run);
  } else {
    TakeStoredFeatures(graph, config);
  }
  const Graph divided = SplitBy(config.split_by, graph, *config.task);
  LimitWithoutValidation(divided, config);
  return divided;
}

void PrepareForEdges(const Graph& graph, SavedRun& run) {
  TrainConfig& config = run.config;
  CheckDirection(graph, config.edge_direction, std::nullopt);
  ReadEdgesOf(graph, run, /*hold_out=*/true);
  if (!config.node_embeddings) return;
  const FittedEncoders grown = EdgeSetState::Of(*config.edges).EncodersWithNewNodes();
  SetEdges(EdgeSet(graph, EdgeOptionsOf(config), grown), config);
}

void ApplyTrainingFlags(const Json& chosen, const Graph& graph, TrainConfig& config) {
  const TrainConfig before = config;
  ApplyFlags(chosen, graph, config);
  const auto refuse = [&](const std::string& key) {
    Fail(ErrorCode::kInvalidArgument, "with --init the model is that of the earlier run, so ",
         "its ", absl::StrReplaceAll(key, {{"_", " "}}), " cannot change");
  };
  if (config.layers() != before.layers()) refuse("number of layers");
  const Json values = SettingValues(config);
  const Json earlier = SettingValues(before);
  for (const auto& [key, value] : values.items()) {
    if (value != earlier.at(key) && !MayChangeInAWarmStart(key)) refuse(key);
  }
}

}  // namespace

bool MayChangeInAWarmStart(const std::string& key) {
  static const std::set<std::string> kKeys{
      "averaging",         "baselines", "batch_size",    "consistency",   "dropout",     "epochs",
      "fanouts",           "init",      "input_dropout", "learning_rate", "negatives",   "patience",
      "sampled_negatives", "seed",      "temperature",   "value_dropout", "weight_decay"};
  return kKeys.contains(key);
}

Job WarmJob(const std::filesystem::path& folder, const Json& chosen, const Graph& graph,
            const Log& log) {
  SavedRun run = ReadRun(folder, log, nullptr);
  TrainConfig& config = run.config;
  // Only a checkpoint says for how long the run was to train.
  if (config.epochs == 0) {
    config.epochs = config.Sampled() ? 20 : 1000;
    config.patience = config.Sampled() ? 3 : 50;
  }
  Graph divided = graph;
  if (config.on_edges) {
    PrepareForEdges(graph, run);
  } else {
    divided = PrepareForNodes(graph, run, log);
  }
  config.warm_start = true;
  config.first_weights = std::make_shared<StoredTensors>(std::move(run.weights));
  config.edge_direction = EdgeDirection(graph);
  ApplyTrainingFlags(chosen, divided, config);
  ReadNegatives(config);
  if (log) log(Text("starting from the weights of ", folder));
  return {divided, std::move(config)};
}

}  // namespace gannet::internal
