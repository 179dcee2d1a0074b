#include "training/settings/auto_recipe.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/fail.h"
#include "encoders/columns.h"
#include "gannet/loader.h"
#include "gannet/task.h"
#include "training/inputs/graph_statistics.h"
#include "training/tasks/target_column.h"

namespace gannet::internal {
namespace {

constexpr int64_t kHeads = 4;
constexpr int64_t kDeepest = 10;
constexpr double kAlikeFrom = 0.25;
constexpr int64_t kFewLabels = 3000;

// The limits are fixed, and not the machine's, so that every machine chooses the same.
constexpr double kMostWholeBytes = 3e9;
constexpr double kMostWholeWork = 8e9;
constexpr double kMostWorkOfTrials = 6e9;

void SetWidth(int64_t width, TrainConfig& config) {
  config.heads = kHeads;
  config.hidden = config.HasAttention() ? width / kHeads : width;
}

double BytesOfWholeBatch(const Graph& graph, const TrainConfig& config) {
  constexpr double kRowsKeptInALayer = 10;
  constexpr double kBytesForAnEdge = 16;
  const InputShape& shape = config.inputs->shape();
  const auto nodes = static_cast<double>(graph.info().nodes);
  const auto edges = static_cast<double>(config.inputs->edges().info().edges);
  const auto layers = static_cast<double>(config.layers());
  const double node_values = 4 * (shape.values_a_node + static_cast<double>(config.task->width())) +
                             layers * kRowsKeptInALayer * static_cast<double>(config.HiddenWidth());
  const auto edge_values =
      static_cast<double>(shape.edge_width > 0 ? shape.edge_width + kHeads : 0);
  return sizeof(float) * nodes * node_values +
         2 * layers * edges * (kBytesForAnEdge + sizeof(float) * edge_values);
}

// Roughly, the multiplications in an epoch.
double WorkOfAnEpoch(const Graph& graph, const TrainConfig& config) {
  constexpr double kCostOfAGatheredValue = 8;
  constexpr double kCostOfAnOutput = 6;
  const auto width = static_cast<double>(config.HiddenWidth());
  const auto layers = static_cast<double>(config.layers());
  auto nodes = static_cast<double>(graph.info().nodes);
  auto edges = static_cast<double>(config.inputs->edges().info().edges);
  if (config.Sampled()) {
    nodes = static_cast<double>(SplitSize(graph, config.train_split));
    for (const int64_t fanout : config.fanouts) {
      nodes *= 1 + std::min(config.inputs->shape().degree, static_cast<double>(fanout));
    }
    edges = nodes;
  }
  const double values = config.inputs->shape().values_a_node +
                        kCostOfAnOutput * static_cast<double>(config.task->width());
  return width * (nodes * (values + 4 * width * layers) + kCostOfAGatheredValue * edges * layers);
}

// One batch of all training nodes, with whole neighbourhoods.
TrainConfig Whole(TrainConfig config, int64_t layers) {
  config.fanouts.assign(layers, kAllNeighbors);
  SetWidth(64, config);
  config.learning_rate = 0.005;
  config.weight_decay = 0;
  config.dropout = 0.2;
  config.input_dropout = 0.5;
  config.averaging = 0.95;
  config.epochs = 1000;
  config.patience = layers > 3 ? 100 : 50;  // A deep stack rests longer between its gains.
  return config;
}

// The same model, held back from learning its labels by heart.
TrainConfig Restrained(TrainConfig config) {
  const InputShape& shape = config.inputs->shape();
  config.weight_decay = 5e-4;
  if (shape.narrow_width < shape.node_width) {
    config.dropout = 0.5;
    config.input_dropout = 0.7;
  } else {
    SetWidth(config.HiddenWidth() / 2, config);
    config.learning_rate *= 2;
  }
  return config;
}

// Two layers that can only smooth. With few labels, that they cannot learn more is a gain.
TrainConfig Plain(TrainConfig config, int64_t training_nodes) {
  config.blocks = config.layer_norm = config.residual = false;
  config.fanouts.resize(2);
  config.heads = 8;
  config.hidden = config.HasAttention() ? 8 : 64;
  config.dropout = 0.6;
  config.input_dropout = 0;
  config.weight_decay = 5e-3;
  const InputShape& shape = config.inputs->shape();
  if (shape.narrow_width == shape.node_width) {
    // Unlike one of many words, one of a few columns cannot be spared. So the penalty must do more,
    // and like a prior it weighs less the more labels there are.
    config.dropout = 0.3;
    config.weight_decay =
        std::clamp(std::round(3000 / static_cast<double>(training_nodes)), 5.0, 50.0) / 1000;
  }
  return config;
}

TrainConfig InSamples(TrainConfig config, int64_t training_nodes) {
  constexpr int64_t kManyNodes = 20'000;
  constexpr int64_t kLeastPatienceInSteps = 100;
  constexpr int64_t kLeastLimitInSteps = 2000;
  const bool many = training_nodes >= kManyNodes;
  config.fanouts = {15, 10};
  config.batch_size = many ? 1024 : 256;
  SetWidth(many ? 128 : 64, config);
  config.learning_rate = 0.003;
  config.weight_decay = 0;
  config.dropout = many ? 0.1 : 0.2;
  config.input_dropout = many ? 0.1 : 0.5;
  config.averaging = many ? 0.99 : 0.95;
  const int64_t steps = (training_nodes - 1) / config.batch_size + 1;
  config.epochs = std::clamp<int64_t>(kLeastLimitInSteps / steps, 20, 1000);
  config.patience = std::clamp<int64_t>(kLeastPatienceInSteps / steps, 3, 50);
  return config;
}

// Twice the hops in which a node reaches most others, where only far nodes can tell much.
int64_t DepthFor(const Graph& graph, const InputShape& shape, std::optional<double> likeness) {
  if (!likeness || *likeness >= kAlikeFrom) return 3;
  const double hops =
      std::log(static_cast<double>(graph.info().nodes)) / std::log(std::max(shape.degree, 2.0));
  return std::clamp<int64_t>(std::llround(2 * hops) - 2, 3, kDeepest);
}

}  // namespace

void FitInputs(const Graph& graph, TrainConfig& config, bool directions_apart) {
  EncoderOptions options{.split = config.train_split,
                         .types_without_embeddings = LabelledTypes(graph, config),
                         .both_directions = config.both_directions,
                         .directions_apart = directions_apart,
                         .time_aware = config.time_aware,
                         .edge_columns = config.edge_columns};
  options.leave_out = CopiesOfTarget(graph, config);
  options.leave_out.push_back(config.label.name);
  config.inputs = std::make_shared<EncodedGraph>(EncodedGraph::Fit(graph, options));
  config.encoders = config.inputs->encoders().description;
  if (config.inputs->shape().structural) config.features = graph.NodeFeatureInfo("features");
}

bool FitsWhole(const Graph& graph, const TrainConfig& config) {
  return BytesOfWholeBatch(graph, config) <= kMostWholeBytes;
}

bool MayGainByConsistency(const Graph& graph, const TrainConfig& config) {
  return config.AllowsConsistency() &&
         4 * SplitSize(graph, config.train_split) < graph.info().nodes;
}

AutoChoices AutoCandidates(const Graph& graph, const TrainConfig& config, int64_t layers) {
  const InputShape& shape = config.inputs->shape();
  const std::optional<double> likeness = LikenessOfNeighbors(graph, config);
  AutoChoices choices;
  choices.reason =
      Text(std::fixed, std::setprecision(1), "a typical node has ", shape.degree, " edges");
  if (likeness) {
    choices.reason += Text(std::fixed, std::setprecision(2), ", and the labels of neighbours are ",
                           *likeness >= kAlikeFrom ? "alike (" : "unlike (", *likeness, ")");
  }
  const auto fits = [&](const TrainConfig& whole) {
    return !shape.timed && FitsWhole(graph, whole) &&
           (layers > 2 || WorkOfAnEpoch(graph, whole) <= kMostWholeWork);
  };
  TrainConfig whole = Whole(config, layers > 0 ? layers : DepthFor(graph, shape, likeness));
  while (layers == 0 && whole.layers() > 3 && !fits(whole)) whole.fanouts.pop_back();
  const int64_t training_nodes = SplitSize(graph, config.train_split);
  const TrainConfig first = fits(whole) ? whole : InSamples(config, training_nodes);
  std::vector others{Restrained(first)};
  // A file may list each edge of an undirected graph once, and then directions only mislead.
  if (shape.directed && graph.info().nodes_by_type.size() == 1 &&
      WorkOfAnEpoch(graph, first) < kMostWorkOfTrials) {
    others.push_back(others[0]);
    FitInputs(graph, others.back(), /*directions_apart=*/false);
  }
  if (first.layers() > 3) {
    others.push_back(others[0]);
    others.back().fanouts.resize(2);
  }
  if (training_nodes < kFewLabels && likeness.value_or(1) >= kAlikeFrom) {
    others.push_back(Plain(first, training_nodes));
    if (!first.Sampled() && MayGainByConsistency(graph, first)) {
      others.push_back(Plain(first, training_nodes));
      others.back().consistency = 1;
    }
  }

  choices.candidates = {first};
  double work = WorkOfAnEpoch(graph, first);
  for (const TrainConfig& other : others) {
    work += WorkOfAnEpoch(graph, other);
    if (work <= kMostWorkOfTrials) choices.candidates.push_back(other);
  }
  return choices;
}

}  // namespace gannet::internal
