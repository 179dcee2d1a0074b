#include "training/settings/recipes.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "datasets/row_scaling.h"
#include "encoders/columns.h"
#include "training/inputs/training_data.h"
#include "training/inputs/usable_columns.h"
#include "training/settings/settings_table.h"
#include "training/tasks/builtin_tasks.h"
#include "training/tasks/labelled_nodes.h"

namespace gannet::internal {
namespace {

// They are known by their content and not by a name, so that a served copy trains alike.
bool IsCitationGraph(const GraphInfo& info) {
  using Sizes = std::array<int64_t, 3>;  // Nodes, words and training nodes.
  constexpr std::array kPublished{Sizes{2708, 1433, 140}, Sizes{3327, 3703, 120},
                                  Sizes{19717, 500, 60}};
  const FeatureInfo* words = FeatureNamed(info.node_features, "features");
  return words != nullptr && words->scaling == kRowSumScaling && info.splits.contains("train") &&
         std::ranges::count(kPublished, Sizes{info.nodes, words->width, info.splits.at("train")}) >
             0;
}

void Auto(TrainConfig& config) {
  config.blocks = true;
  config.layer_norm = true;
  config.residual = true;
  config.both_directions = true;
  config.time_aware = true;
  config.edge_columns = true;
  config.baselines = true;
}

void Paper(TrainConfig& config) {
  config.patience = 100;
  if (config.HasAttention()) {
    config.epochs = 10000;
    config.dropout = 0.6;
    if (config.model == "gat") config.value_dropout = config.dropout;
    return;
  }
  config.epochs = 200;
  config.hidden = 16;
  config.dropout = 0.5;
  config.learning_rate = 0.01;
}

void Tutorial(TrainConfig& config) {
  config.epochs = 100;
  config.subgraph = true;
  config.train_split = kAllNodes;
}

void Small(TrainConfig& config) {
  config.epochs = 1000;
  config.patience = 50;
  config.heads = 4;
  config.hidden = config.HasAttention() ? 16 : 64;
  config.residual = config.model != "sage";  // Which has a weight for the node itself anyway.
  config.dropout = 0.1;
  config.learning_rate = 0.01;
  config.weight_decay = 1e-4;
}

void Large(TrainConfig& config) {
  Small(config);
  config.epochs = 20;
  config.patience = 2;
  config.batch_size = 1024;
  config.fanouts = {15, 10};
  config.hidden *= 2;
  config.dropout = 0;
  config.learning_rate = 0.003;
  config.weight_decay = 0;
}

struct NamedRecipe {
  const char* name;
  void (*apply)(TrainConfig&);
};

constexpr std::array kRecipes{NamedRecipe{kAutoRecipe, Auto}, NamedRecipe{"paper", Paper},
                              NamedRecipe{"tutorial", Tutorial}, NamedRecipe{"small", Small},
                              NamedRecipe{"large", Large}};

std::string TrainingSplit(const Graph& graph, const TrainConfig& config) {
  std::string split = graph.info().splits.empty() ? std::string(kAllNodes) : config.train_split;
  const std::string where = split == kAllNodes ? "" : " in split \"" + split + "\"";
  if (!HasLabels(graph, *config.task, split)) {
    Fail(ErrorCode::kFailedPrecondition, "the graph has no labelled node", where,
         ", so there is nothing to train on");
  }
  if (!LabelsDiffer(graph, *config.task, split)) {
    Fail(ErrorCode::kFailedPrecondition, "every labelled node", where, " has the same label, ",
         "so there is nothing to learn; import the graph with --label-column naming the column ",
         "to predict, and with several classes among the training nodes");
  }
  return split;
}

}  // namespace

std::vector<std::string> RecipeNames() {
  std::vector<std::string> names;
  names.reserve(kRecipes.size());
  for (const NamedRecipe& recipe : kRecipes) names.emplace_back(recipe.name);
  return names;
}

std::string DefaultRecipe(const Graph& graph, const Task& task) {
  return IsCitationGraph(graph.info()) && task.target().name == "label" ? "paper" : kAutoRecipe;
}

void LimitWithoutValidation(const Graph& graph, TrainConfig& config) {
  if (!config.TrainsOnAllNodes() && HasLabels(graph, *config.task, "val")) return;
  const bool large = config.batch_size >= 1024;
  config.epochs = std::min<int64_t>(config.epochs, large ? 10 : 200);
  config.patience = 0;
}

void ApplyRecipe(const std::string& name, TrainConfig& config) {
  const auto* const recipe = std::ranges::find(kRecipes, name, &NamedRecipe::name);
  Require(recipe != kRecipes.end(), "the recipes are ", Join(RecipeNames()), ", not ", name);
  config.recipe = name;
  recipe->apply(config);
}

TrainConfig Recipe(const std::string& name, const std::string& model, const Graph& graph,
                   std::shared_ptr<const Task> task) {
  TrainConfig config = InitialConfig();
  config.model = model;
  config.task = task ? std::move(task) : NewTask("", graph, "", "train");
  config.task_name = config.task->name();
  config.label = config.task->target();
  config.edge_direction = EdgeDirection(graph);
  ApplyRecipe(name, config);
  config.train_split = TrainingSplit(graph, config);
  if (config.IsAuto()) return config;

  config.features = PlainFeatures(graph.info(), config);
  LimitWithoutValidation(graph, config);
  const FeatureInfo* edges = FeatureNamed(graph.info().edge_features, "features");
  if (edges != nullptr && edges->kind != FeatureKind::kString && config.HasAttention() &&
      !config.subgraph) {
    config.edge_features = *edges;
  }
  return config;
}

}  // namespace gannet::internal
