// The settings that `gannet train` starts from. docs/training.md lists them.

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "graph_engine/query/split_reader.h"
#include "training/inputs/training_data.h"
#include "training/settings/config.h"

namespace gannet::internal {
namespace {

const FeatureInfo* Find(const std::vector<FeatureInfo>& features, const std::string& name) {
  const auto found = std::ranges::find(features, name, &FeatureInfo::name);
  return found == features.end() ? nullptr : &*found;
}

// Whether the whole graph fits one batch with ease.
bool IsSmall(const GraphInfo& info, const TrainConfig& config) {
  const bool sparse = config.features.kind == FeatureKind::kSparse;
  const int64_t widest =
      std::max(sparse ? 0 : config.features.width, std::ssize(config.label.classes));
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

// How many different labels the split's nodes have, counted up to `enough`.
size_t CountLabels(const Graph& graph, const std::string& split, size_t enough) {
  if (split != kAllNodes && !graph.info().splits.contains(split)) return 0;
  const int64_t width = graph.NodeFeatureInfo("label").width;
  std::set<std::vector<int64_t>> seen;
  for (SplitReader reader(graph, split, 1 + 4096 / width); reader.Next();) {
    const Array<int64_t> labels = graph.NodeFeatures<int64_t>(reader.nodes(), "label");
    for (auto row = labels.begin(); row != labels.end(); row += width) {
      if (*row >= 0) seen.emplace(row, row + width);
      if (seen.size() == enough) return enough;
    }
  }
  return seen.size();
}

std::string TrainingSplit(const Graph& graph, const std::string& wanted) {
  std::string split = graph.info().splits.empty() ? std::string(kAllNodes) : wanted;
  const std::string where = split == kAllNodes ? "" : " in split \"" + split + "\"";
  const size_t labels = CountLabels(graph, split, 2);
  if (labels == 0) {
    Fail(ErrorCode::kFailedPrecondition, "the graph has no labelled node", where,
         ", so there is nothing to train on");
  }
  if (labels == 1) {
    Fail(ErrorCode::kFailedPrecondition, "every labelled node", where, " has the same label, ",
         "so there is nothing to learn; import the graph with --label-column naming the column ",
         "to predict, and with several classes among the training nodes");
  }
  return split;
}

}  // namespace

bool HasLabels(const Graph& graph, const std::string& split) {
  return CountLabels(graph, split, 1) > 0;
}

TrainConfig Recipe(std::string name, const std::string& model, const Graph& graph) {
  TrainConfig config{.model = model, .features = graph.NodeFeatureInfo("features")};
  const FeatureInfo* label = Find(graph.info().node_features, "label");
  if (label == nullptr || label->classes.empty()) {
    Fail(ErrorCode::kFailedPrecondition, "the graph has no labels (a node feature \"label\" with ",
         "classes), so there is nothing to train on; import it with some, or use gannet predict");
  }
  config.label = *label;
  config.edge_direction = EdgeDirection(graph);

  static const std::map<std::string, void (*)(TrainConfig&)> kSetters{
      {"paper", Paper}, {"tutorial", Tutorial}, {"small", Small}, {"large", Large}};
  config.recipe = name.empty() ? SuitableRecipe(graph, config) : std::move(name);
  Require(kSetters.contains(config.recipe), "the recipes are ", Join(kRecipes), ", not ",
          config.recipe);
  kSetters.at(config.recipe)(config);

  config.train_split = TrainingSplit(graph, config.train_split);
  if (config.TrainsOnAllNodes() || !HasLabels(graph, "val")) {  // Nothing would stop it early.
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
