#include "training/explain/varied_batch.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/random.h"
#include "training/inference/model_layers.h"

namespace gannet::internal {
namespace {

int64_t RoundsFor(const TensorBatch& batch, int64_t most) {
  constexpr int64_t kFewestRounds = 16;
  constexpr int64_t kItemsOfAllRounds = 30'000'000;
  int64_t items = 1;
  for (const Adjacency& block : batch.adjacencies)
    items += 8 * block.num_columns() + block.num_edges();
  return std::clamp(kItemsOfAllRounds / items, kFewestRounds, most);
}

NodeInput OnCpu(const NodeInput& input) {
  if (const auto* dense = std::get_if<at::Tensor>(&input)) return dense->cpu();
  const auto& [pattern, values] = std::get<SparseMatrix>(input);
  return SparseMatrix{{pattern.offsets().cpu(), pattern.columns().cpu(), pattern.num_columns()},
                      values.cpu()};
}

Array<NodeId> NodesAtRandom(const Graph& graph) {
  constexpr int64_t kMostDrawn = 4096;
  const Permutation order(Stream({}, Purpose::kDrawNodes), graph.info().nodes);
  Array<int64_t> positions;
  for (int64_t i = 0; i < std::min(kMostDrawn, graph.info().nodes); ++i) {
    positions.push_back(static_cast<int64_t>(order[i]));
  }
  return graph.NodesAt(kAllNodes, positions);
}

// For each node of the batch, the one before it on a shortest path from the seeds, or -1.
std::vector<int32_t> PathsFromSeeds(const TensorBatch& batch, int64_t seeds) {
  std::vector<int32_t> before(batch.nodes.numel(), -1);
  for (const Adjacency& block : std::views::reverse(batch.adjacencies)) {
    const Array<int32_t> rows = ToArray<int32_t>(block.rows());
    const Array<int32_t> columns = ToArray<int32_t>(block.columns());
    // Nodes are numbered as they were reached, so the first row to name a node is a nearest one.
    for (size_t edge = 0; edge < rows.size(); ++edge) {
      const int32_t node = columns[edge];
      if (node >= seeds && node > rows[edge] && before[node] < 0) before[node] = rows[edge];
    }
  }
  return before;
}

}  // namespace

VariedBatch::VariedBatch(TensorBatch batch, int64_t own_nodes, const NeighborhoodSource& source,
                         int64_t most_rounds)
    : batch_(std::move(batch)),
      own_nodes_(own_nodes),
      source_(source),
      nodes_(ToArray<NodeId>(batch_.nodes)),
      rounds_(RoundsFor(batch_, most_rounds)),
      inputs_{
          {.actual = OnCpu(batch_.features), .columns = source.names.nodes, .own_rows = own_nodes}},
      of_nodes_(nodes_.size()) {
  ChooseStandIns();
  const TensorBatch others = ToTensors(source.sample_one_hop(others_));
  inputs_[0].stand_ins = others.features;
  if (others.edge_features.empty() || others.edge_features[0].numel() == 0) return;
  for (const at::Tensor& features : batch_.edge_features) {
    inputs_.push_back({.actual = features.cpu(),
                       .stand_ins = others.edge_features[0],
                       .columns = source.names.edges});
  }
}

void VariedBatch::ChooseStandIns() {
  const Graph& graph = source_.graph;
  VariedInput& input = inputs_[0];
  std::map<TypeId, int32_t> group_of_type;
  for (const TypeId type : graph.NodeTypes(nodes_)) {
    input.group_of.push_back(group_of_type.emplace(type, group_of_type.size()).first->second);
  }
  input.groups.resize(group_of_type.size());

  // The batch's own nodes come last, for a type that is too rare to be drawn.
  Array<NodeId> candidates = NodesAtRandom(graph);
  candidates.insert(candidates.end(), nodes_.begin(), nodes_.end());
  const Array<TypeId> types = graph.NodeTypes(candidates);
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (!group_of_type.contains(types[i])) continue;
    std::vector<int64_t>& group = input.groups[group_of_type[types[i]]];
    if (std::ssize(group) == stand_ins() || std::ranges::count(others_, candidates[i]) > 0)
      continue;
    group.push_back(std::ssize(others_));
    others_.push_back(candidates[i]);
  }
}

VariedInput VariedBatch::OfNodes(
    const at::Tensor& actual, const std::string& column,
    const std::function<at::Tensor(std::span<const NodeId>)>& rows_of) const {
  VariedInput input = inputs_[0];
  input.actual = actual.cpu();
  input.stand_ins = rows_of(others_).cpu();
  input.columns.assign(actual.size(1), column);
  return input;
}

TensorBatch VariedBatch::With(std::span<const NodeInput> values) const {
  TensorBatch batch = batch_;
  batch.features = values[0];
  for (size_t i = 1; i < inputs_.size(); ++i)
    batch.edge_features[i - 1] = std::get<at::Tensor>(values[i]);
  return batch;
}

void VariedBatch::Credit(int64_t place, const InputEffects::OfRow& part) {
  InputEffects::OfRow& total = of_nodes_[place];
  total.effect += part.effect;
  if (std::abs(part.of_column) <= std::abs(total.of_column)) return;
  total.column = part.column;
  total.of_column = part.of_column;
}

void VariedBatch::Credit(std::span<const NodeId> nodes, const std::string& column, double effect) {
  const double share = effect / static_cast<double>(nodes.size());
  for (const NodeId node : nodes) {
    const int64_t place = std::ranges::find(nodes_, node) - nodes_.begin();
    if (place < std::ssize(nodes_)) Credit(place, {share, column, share});
  }
}

void VariedBatch::DescribeNodes(const InputEffects& effects, Explanation& explanation) {
  AddColumns(effects, /*of_edges=*/false, explanation);
  for (int64_t place = 0; place < std::ssize(effects.rows); ++place)
    Credit(place, effects.rows[place]);
}

void VariedBatch::Describe(const Attribution& attribution, Explanation& explanation) {
  explanation.typical = attribution.typical;
  DescribeNodes(attribution.inputs[0], explanation);
  for (size_t i = 1; i < inputs_.size(); ++i) {
    AddColumns(attribution.inputs[i], /*of_edges=*/true, explanation);
    const Array<int32_t> rows = ToArray<int32_t>(batch_.adjacencies[i - 1].rows());
    const Array<int32_t> columns = ToArray<int32_t>(batch_.adjacencies[i - 1].columns());
    // An edge counts for its end that is further from the seeds.
    for (size_t edge = 0; edge < rows.size(); ++edge) {
      Credit(std::max(rows[edge], columns[edge]), attribution.inputs[i].rows[edge]);
    }
  }
}

void VariedBatch::Finish(Explanation& explanation) const {
  const std::vector<std::string> names = source_.graph.Names(nodes_);
  const std::vector<int32_t> before = PathsFromSeeds(batch_, own_nodes_);
  std::vector<int64_t> hops(nodes_.size());
  for (int64_t place = own_nodes_; place < std::ssize(nodes_); ++place) {
    if (before[place] < 0) continue;
    hops[place] = hops[before[place]] + 1;
    const InputEffects::OfRow& total = of_nodes_[place];
    if (total.effect == 0) continue;
    explanation.neighbors.push_back(
        {names[place], hops[place], names[before[place]], total.effect, total.column});
  }
  std::ranges::stable_sort(
      explanation.neighbors, std::greater(),
      [](const NeighborEffect& neighbor) { return std::abs(neighbor.effect); });
  std::erase_if(explanation.columns, [](const ColumnEffect& column) {
    return column.own == 0 && column.neighbors == 0;
  });
  std::ranges::stable_sort(explanation.columns, std::greater(),
                           [](const ColumnEffect& column) { return std::abs(column.effect()); });
}

void AddColumns(const InputEffects& effects, bool of_edges, Explanation& explanation) {
  std::map<std::string, size_t> places;
  for (size_t place = 0; place < explanation.columns.size(); ++place) {
    if (explanation.columns[place].of_edges == of_edges)
      places[explanation.columns[place].column] = place;
  }
  for (const auto& [name, sums] : effects.columns) {
    const auto [found, added] = places.emplace(name, explanation.columns.size());
    if (added) explanation.columns.push_back({name, of_edges});
    explanation.columns[found->second].own += sums.own;
    explanation.columns[found->second].neighbors += sums.others;
  }
}

}  // namespace gannet::internal
