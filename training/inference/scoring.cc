#include "training/inference/scoring.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/fail.h"
#include "gannet/tensor_batch.h"
#include "graph_engine/query/split_reader.h"
#include "training/inputs/input_adapter.h"
#include "training/loop/evaluate.h"

namespace gannet::internal {

Array<NodeId> TrainedNodesIn(const Graph& graph, const std::string& split,
                             const TrainConfig& config) {
  SplitReader trained(graph, config.train_split);
  SplitReader others(graph, split);
  Array<NodeId> shared;
  for (bool more = trained.Next() && others.Next(); more;) {
    std::ranges::set_intersection(trained.nodes(), others.nodes(), std::back_inserter(shared));
    more = trained.nodes().back() < others.nodes().back() ? trained.Next() : others.Next();
  }
  return shared;
}

Array<NodeId> TrainedNodesIn(const Graph& graph, const std::string& split,
                             const TrainingData& data) {
  Array<NodeId> shared;
  for (SplitReader reader(graph, split); reader.Next();) {
    const Array<uint64_t> keys = NodeKeys(graph, reader.nodes());
    for (size_t i = 0; i < keys.size(); ++i) {
      if (std::ranges::binary_search(data.trained_nodes, keys[i]))
        shared.push_back(reader.nodes()[i]);
    }
  }
  return shared;
}

void HideLabels(std::span<const NodeId> hidden, std::span<const NodeId> nodes,
                std::span<int64_t> labels) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!std::ranges::binary_search(hidden, nodes[i])) continue;
    const size_t width = labels.size() / nodes.size();
    std::ranges::fill(labels.subspan(i * width, width), -1);
  }
}

std::map<std::string, Score> ScoreSplits(const Graph& graph, const TrainConfig& config,
                                         const LayerFunction& layers,
                                         const std::map<std::string, Array<NodeId>>& splits,
                                         InferenceOptions options) {
  const LabelAdapter adapter(config, graph);
  options.splits.clear();
  for (const auto& [split, hidden] : splits) options.splits.push_back(split);
  std::map<std::string, Tally> mine;
  InferByLayer(graph, config, layers, options, [&](const LayerPiece& piece) {
    if (piece.layer + 1 < config.layers()) return;
    const std::span nodes = std::span(piece.nodes).first(piece.rows);
    Array<int64_t> labels = adapter.Adapted(graph.NodeFeatures<int64_t>(nodes, config.label.name));
    HideLabels(splits.at(piece.split), nodes, labels);
    const at::Tensor logits = ToTensor(piece.output.values).view({piece.rows, -1});
    at::Tensor targets = ToTensor(std::move(labels));
    if (IsMultiLabel(config.label)) targets = targets.view(logits.sizes());
    AddToTally(ClassLoss(logits, targets), mine[piece.split]);
  });

  std::map<std::string, Score> scores;
  for (const std::string& split : options.splits) {
    Tally all;
    for (const std::string& part : options.workers.Gather(mine[split].Encode())) all.Merge(part);
    const Score score = all.Result();
    if (!std::isfinite(score.loss)) Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
    if (score.count > 0) scores[split] = score;
  }
  return scores;
}

}  // namespace gannet::internal
