#include "training/settings/settings_table.h"

#include <cmath>

#include "models/layer_names.h"
#include "training/inputs/run_splits.h"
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
      {"task", WordSetting{&C::task_name, kClassifyTask, TaskNames()},
       "What to learn: classes, numbers, links, or a vector for each node (default: as the labels "
       "suggest)",
       Recorded::kUnlessInitial},
      {"target", WordSetting{&C::target}, "The column of the nodes to predict (default: the label)",
       Recorded::kUnlessInitial},
      {"on_edges", SwitchSetting{&C::on_edges}, nullptr, Recorded::kUnlessInitial},
      {"relation", WordSetting{&C::relation},
       "The edges to predict, or to predict the labels of (default: the only relation)",
       Recorded::kUnlessInitial},
      {"negatives", WordSetting{&C::negatives},
       "A table of pairs to rank the held-out links among (default: all candidates)",
       Recorded::kAsNote},
      {"split_by", WordSetting{&C::split_by, "", SplitRuleNames()},
       "Divide the labelled nodes or the edges anew (default: the graph's own splits)",
       Recorded::kUnlessInitial},
      {"init", WordSetting{&C::init},
       "An earlier run, whose model and weights to start from (default: a new model)",
       Recorded::kAsNote},
      {"warm_start", SwitchSetting{&C::warm_start}, nullptr, Recorded::kUnlessInitial},
      {"recipe", WordSetting{&C::recipe, "", RecipeNames()},
       "The defaults of the other settings (default: auto, or paper on cora, citeseer and pubmed)"},
      {"model", WordSetting{&C::model, "gat", {kLayerNames.names.begin(), kLayerNames.names.end()}},
       "The kind of layer"},
      {"layers", IntegerSetting{nullptr, 0, 1, 64},
       "How many layers the model has (default: one for each fanout)"},
      {"hidden", IntegerSetting{&C::hidden, 8, 1, kWidestLayer},
       "The width of a hidden layer, or of each of its heads"},
      {"heads", IntegerSetting{&C::heads, 8, 1, kWidestLayer},
       "How many attention heads a hidden layer has"},
      {"blocks", SwitchSetting{&C::blocks},
       "Put each layer in a residual block, between a stem and a head (default: chosen by auto)",
       Recorded::kUnlessInitial},
      {"layer_norm", SwitchSetting{&C::layer_norm}, "Normalise each row before its activation"},
      {"residual", SwitchSetting{&C::residual},
       "Add a projection of each node's input to its output"},
      {"edge_features", FeatureSetting{&C::edge_features},
       "Attend to the edges' features (default: if the graph has them)", Recorded::kUnlessInitial},
      {"both_directions", SwitchSetting{&C::both_directions},
       "Also gather against the direction of the edges (default: with auto)",
       Recorded::kUnlessInitial},
      {"time_aware", SwitchSetting{&C::time_aware},
       "Let a node with a time see only the edges that existed then (default: with auto)",
       Recorded::kUnlessInitial},
      {"dimensions", IntegerSetting{&C::dimensions, 0, 1, kWidestLayer},
       "For edges and embed: the width of a node's vector (default: chosen by auto)",
       Recorded::kUnlessInitial},
      {"node_embeddings", SwitchSetting{&C::node_embeddings},
       "For edges and embed: learn a vector of its own for each node (default: chosen by auto)",
       Recorded::kUnlessInitial},
      {"temperature", NumberSetting{&C::temperature, 0, IsPositive, "a positive number"},
       "For link and embed: what divides the cosine of two vectors (default: chosen by auto)",
       Recorded::kUnlessInitial},
      {"sampled_negatives", IntegerSetting{&C::sampled_negatives, 0, 1, 1 << 16},
       "For link and embed: how many negatives a step draws (default: chosen by auto)",
       Recorded::kUnlessInitial},
      {"dropout", NumberSetting{&C::dropout, 0, IsRate, kRateRange},
       "The share of each layer's values to drop"},
      {"input_dropout", NumberSetting{&C::input_dropout, 0, IsRate, kRateRange},
       "The share of words and other wide inputs to drop (default: chosen by auto)",
       Recorded::kUnlessInitial},
      // On a GAT's projected features.
      {"value_dropout", NumberSetting{&C::value_dropout, 0, IsRate, kRateRange}},
      {"consistency", NumberSetting{&C::consistency, 0, IsNotNegative, "0 or a positive number"},
       "For classes with few labels: how much to learn from all nodes, by asking for the same "
       "answer with and without dropout",
       Recorded::kUnlessInitial},
      {"epochs", IntegerSetting{&C::epochs, 0, 1, INT32_MAX}, "The most epochs to train for",
       Recorded::kAsNote},
      {"patience", IntegerSetting{&C::patience, 0, 0, INT32_MAX},
       "Stop after this many epochs without progress; 0 never stops early", Recorded::kAsNote},
      {"batch_size", IntegerSetting{&C::batch_size, 0, 0, INT32_MAX},
       "How many training nodes or edges a step takes, on all workers together; 0 takes all"},
      {"fanouts",
       IntegerListSetting{&C::fanouts, {kAllNeighbors, kAllNeighbors}, kAllNeighbors, kMaxFanout},
       "How many neighbours each layer samples, from the training nodes outward; -1 takes all"},
      {"learning_rate", NumberSetting{&C::learning_rate, 0.005, IsPositive, "a positive number"},
       "Adam's learning rate"},
      {"weight_decay",
       NumberSetting{&C::weight_decay, 5e-4, IsNotNegative, "0 or a positive number"},
       "The L2 penalty that is added to the gradients"},
      {"averaging", NumberSetting{&C::averaging, 0, IsRate, kRateRange},
       "Keep a moving average of the weights, with this decay; 0 keeps the weights themselves",
       Recorded::kUnlessInitial},
      {"baselines", SwitchSetting{&C::baselines},
       "Set the result beside a constant answer and the model without edges (default: with auto)",
       Recorded::kAsNote},
      {"seed", IntegerSetting{&C::seed, 0, 0, INT64_MAX},
       "The seed of the weights, the order, the samples and the dropout"},
      // The validation loss picks the epoch, and not the task's metric.
      {"loss_decides", SwitchSetting{&C::loss_decides}, nullptr, Recorded::kUnlessInitial},
      // Batches in DeepGNN's shape.
      {"subgraph", SwitchSetting{&C::subgraph}},
      {"train_split", WordSetting{&C::train_split, "train"}},
      // The model's inputs and targets.
      {"features", FeatureSetting{&C::features}, nullptr, Recorded::kUnlessInitial},
      {"encoders", WordSetting{&C::encoders}, nullptr, Recorded::kUnlessInitial},
      {"edge_columns", SwitchSetting{&C::edge_columns}, nullptr, Recorded::kUnlessInitial},
      {"label", FeatureSetting{&C::label}},
      // As EdgeDirection gives it.
      {"edge_direction", WordSetting{&C::edge_direction}, nullptr, Recorded::kUnlessInitial},
  };
  return kTable;
}

}  // namespace gannet::internal
