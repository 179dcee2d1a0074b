#include "training/trainer/node_batches.h"

#include <algorithm>
#include <mutex>

namespace gannet::internal {
namespace {

Examples<TensorBatch> FetchedOnce(const Examples<TensorBatch>& examples) {
  struct Kept {
    std::mutex mutex;
    std::optional<TensorBatch> batch;
  };
  return {examples.count,
          [examples, kept = std::make_shared<Kept>()](std::span<const int64_t> positions,
                                                      const RandomKey& key) {
            const std::lock_guard lock(kept->mutex);
            if (!kept->batch) kept->batch = examples.query(positions, key);
            kept->batch->key = key;
            return *kept->batch;
          },
          examples.graph};
}

}  // namespace

bool IsOneWholeBatch(const TrainConfig& config, int64_t nodes) {
  return !config.Sampled() && (config.batch_size == 0 || config.batch_size >= nodes);
}

Examples<TensorBatch> NodeBatches(const Graph& graph, const TrainConfig& config,
                                  const std::string& split, const NodeQuery& query,
                                  Array<NodeId> left_out) {
  const auto make_batch = [query, targets = config.task->Targets(graph),
                           left_out = std::move(left_out)](std::span<const NodeId> nodes,
                                                           const RandomKey& key) {
    Array<NodeId> seeds(nodes.begin(), nodes.end());
    std::erase_if(seeds, [&](NodeId node) { return std::ranges::binary_search(left_out, node); });
    TensorBatch batch = query(seeds, key);
    batch.labels = targets(seeds);
    return batch;
  };
  const Examples<TensorBatch> examples = NodeExamples(graph, split, make_batch);
  return IsOneWholeBatch(config, examples.count) ? FetchedOnce(examples) : examples;
}

Examples<TensorBatch> BatchesWithCompanions(const Graph& graph, const TrainConfig& config,
                                            const NodeQuery& query,
                                            const Consistency& consistency) {
  const auto make_batch = [=, split = config.train_split, task = config.task,
                           targets = config.task->Targets(graph)](
                              std::span<const int64_t> positions, const RandomKey& key) {
    Array<NodeId> seeds = graph.NodesAt(split, positions);
    const at::Tensor labels = targets(seeds);
    // A share without labels gives no gradient, so a node without one must bring nothing.
    const at::Tensor labelled = task->Labelled(labels).contiguous();
    Array<int64_t> leading;
    for (size_t i = 0; i < positions.size(); ++i) {
      if (labelled.const_data_ptr<bool>()[i]) leading.push_back(positions[i]);
    }
    std::ranges::copy(consistency.Companions(leading, key), std::back_inserter(seeds));
    TensorBatch batch = query(seeds, key);
    batch.labels = labels;
    return batch;
  };
  const Examples<TensorBatch> examples{SplitSize(graph, config.train_split), make_batch, graph};
  return IsOneWholeBatch(config, examples.count) ? FetchedOnce(examples) : examples;
}

}  // namespace gannet::internal
