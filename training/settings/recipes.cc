#include "training/settings/recipes.h"

#include <algorithm>

#include <array>
#include "base/fail.h"
#include "training/inputs/training_data.h"
#include "training/settings/settings_table.h"
#include "training/tasks/builtin_tasks.h"
#include "training/tasks/labelled_nodes.h"

namespace gannet::internal {
namespace {

const FeatureInfo* Find(const std::vector<FeatureInfo>& features, const std::string& name) {
  const auto found = std::ranges::find(features, name, &FeatureInfo::name);
  return found == features.end() ? nullptr : &*found;
}

// Whether the whole graph fits one batch with ease.
bool IsSmall(const GraphInfo& info, const TrainConfig& config) {
  const bool sparse = config.features.kind == FeatureKind::kSparse;
  const int64_t widest = std::max(sparse ? 0 : config.features.width, config.task->width());
  return info.nodes <= 50'000 && info.edges <= 1'000'000 && info.nodes * widest <= 50'000'000;
}

// The papers' heavy dropout suits bags of words, and would wipe out a few dense features.
std::string SuitableRecipe(const Graph& graph, const TrainConfig& config) {
  if (!IsSmall(graph.info(), config)) return "large";
  const FeatureInfo& features = config.features;
  return features.kind == FeatureKind::kSparse && features.width >= 256 ? "paper" : "small";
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

constexpr std::array kRecipes{NamedRecipe{"paper", Paper}, NamedRecipe{"tutorial", Tutorial},
                              NamedRecipe{"small", Small}, NamedRecipe{"large", Large}};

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
  config.features = graph.NodeFeatureInfo("features");
  config.task = task ? std::move(task) : NewTask(kDefaultTask, graph);
  config.task_name = config.task->name();
  config.label = config.task->target();
  config.edge_direction = EdgeDirection(graph);
  ApplyRecipe(name.empty() ? SuitableRecipe(graph, config) : name, config);
  config.train_split = TrainingSplit(graph, config);
  // Without validation, nothing would stop it early.
  if (config.TrainsOnAllNodes() || !HasLabels(graph, *config.task, "val")) {
    config.epochs = std::min<int64_t>(config.epochs, config.batch_size > 0 ? 10 : 200);
    config.patience = 0;
  }
  const FeatureInfo* edges = Find(graph.info().edge_features, "features");
  if (edges != nullptr && edges->kind != FeatureKind::kString && config.HasAttention() &&
      !config.subgraph) {
    config.edge_features = *edges;
  }
  return config;
}

}  // namespace gannet::internal
