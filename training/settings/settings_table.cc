#include "training/settings/settings_table.h"

#include <cmath>

#include "models/layer_names.h"
#include "training/settings/recipes.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {
namespace {

bool IsRate(double number) { return number >= 0 && number < 1; }
bool IsPositive(double number) { return number > 0 && std::isfinite(number); }
bool IsNotNegative(double number) { return number >= 0 && std::isfinite(number); }

constexpr const char* kRateRange = "at least 0 and below 1";

}  // namespace

const std::vector<Setting>& SettingsTable() {
  using C = TrainConfig;
  static const std::vector<Setting> kTable{
      {"task", WordSetting{&C::task_name, kDefaultTask, TaskNames()},
       "What to learn about the nodes", Recorded::kUnlessInitial},
      {"recipe", WordSetting{&C::recipe, "", RecipeNames()},
       "The defaults of the other settings (default: paper, small or large, to suit the graph)"},
      {"model", WordSetting{&C::model, "gat", {kLayerNames.names.begin(), kLayerNames.names.end()}},
       "The kind of layer"},
      {"layers", IntegerSetting{nullptr, 0, 1, 64},
       "How many layers the model has (default: one for each fanout)"},
      {"hidden", IntegerSetting{&C::hidden, 8, 1, kWidestLayer},
       "The width of a hidden layer, or of each of its heads"},
      {"heads", IntegerSetting{&C::heads, 8, 1, kWidestLayer},
       "How many attention heads a hidden layer has"},
      {"layer_norm", SwitchSetting{&C::layer_norm}, "Normalise each row before its activation"},
      {"residual", SwitchSetting{&C::residual},
       "Add a projection of each node's input to its output"},
      {"edge_features", FeatureSetting{&C::edge_features},
       "Attend to the edges' features (default: if the graph has them)", Recorded::kUnlessInitial},
      {"dropout", NumberSetting{&C::dropout, 0, IsRate, kRateRange},
       "The share of each layer's inputs and attention weights to drop"},
      // On a GAT's projected features.
      {"value_dropout", NumberSetting{&C::value_dropout, 0, IsRate, kRateRange}},
      {"epochs", IntegerSetting{&C::epochs, 0, 1, INT32_MAX}, "The most epochs to train for",
       Recorded::kAsNote},
      {"patience", IntegerSetting{&C::patience, 0, 0, INT32_MAX},
       "Stop after this many epochs without progress; 0 never stops early", Recorded::kAsNote},
      {"batch_size", IntegerSetting{&C::batch_size, 0, 0, INT32_MAX},
       "How many training nodes a step takes, on all workers together; 0 takes all"},
      {"fanouts",
       IntegerListSetting{&C::fanouts, {kAllNeighbors, kAllNeighbors}, kAllNeighbors, kMaxFanout},
       "How many neighbours each layer samples, from the training nodes outward; -1 takes all"},
      {"learning_rate", NumberSetting{&C::learning_rate, 0.005, IsPositive, "a positive number"},
       "Adam's learning rate"},
      {"weight_decay",
       NumberSetting{&C::weight_decay, 5e-4, IsNotNegative, "0 or a positive number"},
       "The L2 penalty that is added to the gradients"},
      {"seed", IntegerSetting{&C::seed, 0, 0, INT64_MAX},
       "The seed of the weights, the order, the samples and the dropout"},
      // Batches in DeepGNN's shape.
      {"subgraph", SwitchSetting{&C::subgraph}},
      {"train_split", WordSetting{&C::train_split, "train"}},
      // The model's inputs and targets.
      {"features", FeatureSetting{&C::features}},
      {"label", FeatureSetting{&C::label}},
      // As EdgeDirection gives it.
      {"edge_direction", WordSetting{&C::edge_direction}, nullptr, Recorded::kUnlessInitial},
  };
  return kTable;
}

}  // namespace gannet::internal
