#include "training/inference/scoring.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/fail.h"
#include "encoders/columns.h"
#include "gannet/tensor_batch.h"
#include "graph_engine/query/split_reader.h"
#include "training/metrics/scorer.h"

namespace gannet::internal {

Array<NodeId> NodesInBoth(const Graph& graph, const std::string& split, const std::string& other) {
  SplitReader first(graph, other);
  SplitReader second(graph, split);
  Array<NodeId> shared;
  for (bool more = first.Next() && second.Next(); more;) {
    std::ranges::set_intersection(first.nodes(), second.nodes(), std::back_inserter(shared));
    more = first.nodes().back() < second.nodes().back() ? first.Next() : second.Next();
  }
  return shared;
}

Array<NodeId> TrainedNodesIn(const Graph& graph, const std::string& split,
                             std::span<const uint64_t> trained) {
  Array<NodeId> shared;
  for (SplitReader reader(graph, split); reader.Next();) {
    const Array<uint64_t> keys = NodeKeys(graph, reader.nodes());
    for (size_t i = 0; i < keys.size(); ++i) {
      if (std::ranges::binary_search(trained, keys[i])) shared.push_back(reader.nodes()[i]);
    }
  }
  return shared;
}

void RequireTaskWidth(const LayerPiece& piece, const Task& task) {
  Require(piece.output.width == task.width(), "the model gives ", piece.output.width,
          " numbers for a node, and the task (", task.Describe(), ") takes ", task.width());
}

std::map<std::string, Score> ScoreSplits(const Graph& graph, const Task& task,
                                         const Inference& inference,
                                         const std::map<std::string, Array<NodeId>>& splits,
                                         InferenceOptions options) {
  const Task::TargetReader targets = task.Targets(graph);
  std::map<std::string, Scorer> scorers;
  options.splits.clear();
  for (const auto& [split, left_out] : splits) {
    options.splits.push_back(split);
    scorers.emplace(split, task.metrics());
  }
  inference(options, [&](const LayerPiece& piece) {
    if (!piece.last) return;
    RequireTaskWidth(piece, task);
    Array<NodeId> nodes;
    Array<int64_t> rows;
    for (int64_t row = 0; row < piece.rows; ++row) {
      if (std::ranges::binary_search(splits.at(piece.split), piece.nodes[row])) continue;
      nodes.push_back(piece.nodes[row]);
      rows.push_back(row);
    }
    const at::Tensor outputs = ToTensor(piece.output.values).view({piece.rows, -1});
    scorers.at(piece.split)
        .Add(task.LossOf(outputs.index_select(0, ToTensor(std::move(rows))), targets(nodes)));
  });

  std::map<std::string, Score> scores;
  for (const auto& [split, scorer] : scorers) {
    const Score score = scorer.Merged(options.workers.Gather(scorer.Encode()));
    if (!std::isfinite(score.loss)) Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
    if (score.count > 0) scores[split] = score;
  }
  return scores;
}

}  // namespace gannet::internal
