#include "training/inputs/graph_statistics.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/random.h"
#include "encoders/columns.h"
#include "encoders/items.h"
#include "gannet/loader.h"
#include "gannet/task.h"
#include "training/inference/model_layers.h"
#include "training/tasks/labelled_nodes.h"
#include "training/tasks/target_column.h"

namespace gannet::internal {
namespace {

// Some labelled training nodes, ascending, with a row of targets for each.
struct LabelSample {
  Array<NodeId> nodes;
  Array<double> targets;
  int64_t width = 1;

  std::span<const double> Row(size_t place) const {
    return std::span(targets).subspan(place * width, width);
  }
};

LabelSample SampleLabels(const Graph& graph, const TrainConfig& config, int64_t most_values) {
  LabelSample sample{.width = config.label.width};
  const int64_t size = SplitSize(graph, config.train_split);
  const Array<NodeId> nodes =
      graph.NodesAt(config.train_split, SpreadPositions(size, 1 + most_values / sample.width));
  const at::Tensor targets = config.task->Targets(graph)(nodes);
  const at::Tensor places = config.task->Labelled(targets).nonzero().flatten();
  for (const int64_t place : ToArray<int64_t>(places)) sample.nodes.push_back(nodes[place]);
  sample.targets = ToArray<double>(targets.index_select(0, places));
  return sample;
}

// For one class a node: whether they differ. Otherwise the squared distance.
double LabelDistance(const LabelSample& sample, size_t first, size_t second, bool classes) {
  double sum = 0;
  for (int64_t i = 0; i < sample.width; ++i) {
    const double difference = sample.Row(first)[i] - sample.Row(second)[i];
    sum += difference * difference;
  }
  return classes && sample.width == 1 ? std::min(sum, 1.0) : sum;
}

// Whether nearly all of the values are the target's.
template <class Value>
bool Repeats(const std::vector<Value>& values, const std::vector<Value>& targets) {
  size_t equal = 0;
  for (size_t i = 0; i < values.size(); ++i) equal += values[i] == targets[i] ? 1 : 0;
  return 1000 * equal >= 999 * values.size();
}

}  // namespace

std::vector<TypeId> LabelledTypes(const Graph& graph, const TrainConfig& config) {
  const Array<TypeId> types = graph.NodeTypes(SampleLabels(graph, config, 1 << 16).nodes);
  const std::set distinct(types.begin(), types.end());
  return {distinct.begin(), distinct.end()};
}

std::optional<double> LikenessOfNeighbors(const Graph& graph, const TrainConfig& config) {
  constexpr size_t kFewestEdges = 100;
  if (config.inputs->shape().timed) return std::nullopt;  // Edges of the future must not count.
  const LabelSample sample = SampleLabels(graph, config, 1 << 17);
  const NeighborRows rows = config.inputs->edges().SampleNeighbors(sample.nodes, {.fanout = 16});
  std::vector<std::pair<size_t, size_t>> edges;
  for (int64_t row = 0; row < rows.rows(); ++row) {
    for (const NodeId target : rows.Row(row)) {
      const auto found = std::ranges::lower_bound(sample.nodes, target);
      if (found == sample.nodes.end() || *found != target || target == sample.nodes[row]) continue;
      edges.emplace_back(row, found - sample.nodes.begin());
    }
  }
  if (edges.size() < kFewestEdges) return std::nullopt;

  // Chance is the same ends, paired at random.
  const bool classes = !config.label.classes.empty();
  const Permutation order(Stream(0), edges.size());
  double joined = 0;
  double by_chance = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    joined += LabelDistance(sample, edges[i].first, edges[i].second, classes);
    by_chance += LabelDistance(sample, edges[i].first, edges[order[i]].second, classes);
  }
  return by_chance > 0 ? std::optional(1 - joined / by_chance) : std::nullopt;
}

std::vector<std::string> CopiesOfTarget(const Graph& graph, const TrainConfig& config) {
  constexpr size_t kMostComparedColumns = 256;
  const LabelSample sample = SampleLabels(graph, config, 1 << 12);
  if (sample.width > 1 || sample.nodes.empty()) return {};
  const std::vector<std::string>& classes = config.label.classes;
  std::vector<std::vector<std::string>> words;
  for (size_t i = 0; !classes.empty() && i < sample.nodes.size(); ++i) {
    words.push_back({classes[static_cast<size_t>(sample.targets[i])]});
  }
  const std::vector<double> numbers(sample.targets.begin(), sample.targets.end());

  std::vector<std::string> copies;
  const auto compare = [&](const std::string& name, const TargetColumn& column) {
    const bool copy = classes.empty()
                          ? !column.holds_text() && Repeats(column.Numbers(sample.nodes), numbers)
                          : Repeats(column.Words(sample.nodes), words);
    if (copy && name != config.label.name) copies.push_back(name);
  };
  for (const FeatureInfo& feature : graph.info().node_features) {
    if (feature.withheld || feature.name == "label" || !feature.classes.empty()) continue;
    // The importer has compared every named column with the label.
    if (feature.columns.empty() && feature.kind == FeatureKind::kString) {
      compare(feature.name, TargetColumn(graph, feature, 0));
    }
    const bool plain = feature.scaling.empty() || feature.scaling == "column";
    if (config.label.name == "label" || !plain || HoldsTimes(feature) ||
        feature.columns.size() > kMostComparedColumns) {
      continue;
    }
    int64_t place = 0;
    for (const ColumnInfo& column : feature.columns) {
      if (column.width == 1 && !IsCalled(feature, column, config.label.name)) {
        compare(ColumnName(feature, column), TargetColumn(graph, feature, place));
      }
      place += column.width;
    }
  }
  return copies;
}

bool IsTooFewToRank(const Task& task, const TargetStream& validation) {
  constexpr int64_t kFewestOfAClass = 50;
  if (task.target().classes.size() != 2 || task.target().width != 1) return false;
  const at::Tensor counts = at::zeros({2}, at::kLong);
  validation([&](const at::Tensor& some) { counts.add_(at::bincount(some, {}, 2)); });
  return counts.min().item<int64_t>() < kFewestOfAClass;
}

std::vector<float> ConstantOutput(const Task& task, const TargetStream& targets) {
  std::vector<float> output(task.width());
  if (task.target().classes.empty()) return output;  // A number is scaled to a mean of 0.
  const bool several = task.target().width > 1;
  const int64_t width = std::ssize(output);
  const at::Tensor counts = at::full({width}, 0.5, at::kDouble);  // So that no share is 0.
  double examples = 1;
  targets([&](const at::Tensor& some) {
    counts.add_(several ? some.sum(0) : at::bincount(some, {}, width));
    examples += static_cast<double>(some.size(0));
  });
  const at::Tensor shares = counts / examples;
  std::ranges::copy(ToArray<float>(several ? shares.logit() : shares.log()), output.begin());
  return output;
}

}  // namespace gannet::internal
