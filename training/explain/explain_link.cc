#include "training/explain/explain_link.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "encoders/columns.h"
#include "encoders/items.h"
#include "training/edges/edge_answers.h"
#include "training/edges/edge_batches.h"
#include "training/edges/named_pairs.h"
#include "training/edges/neighborhoods.h"
#include "training/explain/explain.h"
#include "training/loop/evaluate.h"

namespace gannet::internal {
namespace {

constexpr const char* kCommonNeighborsColumn = "common neighbours";

// A batch of edges, with all that the model takes of it as inputs to vary: those of the nodes and
// of the edges around, then the pairs' features, the links' own columns and the embeddings.
class VariedLinks {
 public:
  VariedLinks(const SampledModel& sampled, EdgeBatch batch, int64_t most_rounds)
      : sampled_(sampled),
        set_(EdgeSetState::Of(sampled.edges)),
        batch_(std::move(batch)),
        source_(EncodedSource(set_.graph, set_.inputs)),
        nodes_(batch_.nodes, batch_.nodes.num_seeds, source_, most_rounds),
        inputs_(nodes_.inputs()),
        pairs_(inputs_.size()) {
    inputs_.push_back(OfPairs());
    inputs_.push_back(OfLinks());
    const at::Tensor embedded = sampled.model->Embedded(batch_.embedding_rows);
    if (!embedded.defined()) return;
    inputs_.push_back(
        nodes_.OfNodes(embedded, kIdentityColumn, [&](std::span<const NodeId> others) {
          return sampled.model->Embedded(
              ToTensor(set_.nodes.RowsOf(others)).to(sampled.batches.device));
        }));
  }

  // Adds the effects on `score`, which takes the model's outputs to one number.
  void Describe(const std::function<at::Tensor(const at::Tensor&)>& score,
                Explanation& explanation) {
    const Attribution attribution =
        Attribute(inputs_, nodes_.rounds(), sampled_.batches.device,
                  [&](std::span<const NodeInput> values) { return score(OutputsWith(values)); });
    nodes_.Describe(attribution, explanation);
    AddColumns(attribution.inputs[pairs_], /*of_edges=*/true, explanation);
    AddColumns(attribution.inputs[pairs_ + 1], /*of_edges=*/true, explanation);
    if (HasEmbeddings()) nodes_.DescribeNodes(attribution.inputs.back(), explanation);
  }

  VariedBatch& nodes() { return nodes_; }

 private:
  bool HasEmbeddings() const { return inputs_.size() > pairs_ + 2; }

  // Two nodes at random have nothing in common.
  VariedInput OfPairs() const {
    std::vector<std::string> columns(kOverlapFeatures, kCommonNeighborsColumn);
    columns.resize(kPairFeatures, "earlier edges between the two");
    return {.actual = batch_.pair_features.cpu(),
            .stand_ins = at::zeros({1, kPairFeatures}),
            .columns = columns,
            .own_rows = batch_.pair_features.size(0)};
  }

  VariedInput OfLinks() {
    const std::vector<Link>& train = sampled_.edges.links("train");
    std::vector<Link> others;
    for (const int64_t place : SpreadPositions(std::ssize(train), nodes_.stand_ins()))
      others.push_back(train[place]);
    const at::Tensor actual = batch_.link_features.cpu();
    const bool none = others.empty() || actual.numel() == 0;
    return {.actual = actual,
            .stand_ins = none
                             ? at::zeros({1, actual.size(1)})
                             : ToTensor(set_.inputs.EncodeLinks(others)).view({-1, actual.size(1)}),
            .columns = source_.names.links,
            .own_rows = actual.size(0)};
  }

  at::Tensor OutputsWith(std::span<const NodeInput> values) const {
    EdgeBatch batch = batch_;
    batch.nodes = nodes_.With(values);
    batch.pair_features = std::get<at::Tensor>(values[pairs_]);
    batch.link_features = std::get<at::Tensor>(values[pairs_ + 1]);
    return sampled_.model.ptr()->ForwardWith(
        batch, HasEmbeddings() ? std::get<at::Tensor>(values.back()) : at::Tensor());
  }

  const SampledModel& sampled_;
  const EdgeSetState& set_;
  EdgeBatch batch_;
  NeighborhoodSource source_;
  VariedBatch nodes_;
  std::vector<VariedInput> inputs_;
  size_t pairs_;  // The place of the pairs' features among the inputs.
};

// The latest of the stored edges between the two, if there is one.
std::optional<Link> StoredLink(const EdgeSet& edges, const Link& pair) {
  std::optional<Link> found;
  for (const char* split : {"train", "val", "test", kOtherLinks}) {
    for (const Link& link : edges.links(split)) {
      const bool same = link.source == pair.source && link.target == pair.target;
      const bool turned =
          edges.symmetric() && link.source == pair.target && link.target == pair.source;
      if ((same || turned) && (!found || link.time >= found->time)) found = link;
    }
  }
  return found;
}

Array<NodeId> CommonNeighborsOf(const EdgeSetState& set, const Link& pair, const EdgeView& view) {
  const Neighborhoods around(set.inputs, Distinct({pair.source, pair.target}), view);
  Array<NodeId> common;
  for (const Neighborhoods::Neighbor& neighbor : around.Of(pair.source)) {
    if (std::ranges::binary_search(around.Of(pair.target), neighbor.node, {},
                                   &Neighborhoods::Neighbor::node)) {
      common.push_back(neighbor.node);
    }
  }
  return common;
}

}  // namespace

Explanation ExplainLink(const SampledModel& sampled, const Task& task, Link pair,
                        const std::string& answer) {
  const EdgeSetState& set = EdgeSetState::Of(sampled.edges);
  const EvaluationMode mode(*sampled.model.ptr());
  Explanation explanation{.nodes = set.graph.Names(std::array{pair.source, pair.target})};
  RequireJoinable(set, pair, explanation.nodes);
  EdgeView view;
  if (const std::optional<Link> stored =
          set.options.label ? StoredLink(sampled.edges, pair) : std::nullopt) {
    pair = *stored;
    view = EdgeView(std::array{pair});
  } else {
    RequireNoColumnsOfItsOwn(sampled.edges);
  }
  const EdgeBatch batch = BatchOfPairs(set, std::array{pair}, view, sampled.batches, sampled.key);
  const Focus focus = ChooseFocus(task, sampled.model.ptr()->forward(batch), answer, explanation);

  VariedLinks varied(sampled, batch, kRoundsOfAnExplanation);
  varied.Describe([&](const at::Tensor& outputs) { return focus.Of(outputs).sum(); }, explanation);
  for (const ColumnEffect& column : explanation.columns) {
    if (!column.of_edges || column.column != kCommonNeighborsColumn) continue;
    varied.nodes().Credit(CommonNeighborsOf(set, pair, view), column.column, column.effect());
  }
  varied.nodes().Finish(explanation);
  return explanation;
}

std::vector<ColumnImportance> LinkImportance(const SampledModel& sampled, const Task& task,
                                             const std::string& split) {
  const EvaluationMode mode(*sampled.model.ptr());
  const Examples<EdgeBatch> examples = LinkExamples(sampled.edges, split, sampled.batches);
  // A batch hides its edges, so it is no larger than in training. With times they are the first.
  const int64_t count =
      std::min({examples.count, sampled.edges.batch_size(), kExamplesOfImportance});
  if (count == 0) return {};
  const Array<int64_t> positions =
      SpreadPositions(examples.consecutive ? count : examples.count, count);
  const EdgeBatch batch = examples.step_query(positions, positions, sampled.key);
  const auto gain = [&](const at::Tensor& outputs) {
    const Loss loss = task.LossOf(outputs, batch.labels);
    return -loss.sum / static_cast<double>(loss.count);
  };
  Explanation effects;
  VariedLinks(sampled, batch, kRoundsOfImportance).Describe(gain, effects);
  std::erase_if(effects.columns, [](const ColumnEffect& column) { return column.effect() == 0; });
  return ImportanceIn(effects);
}

}  // namespace gannet::internal
