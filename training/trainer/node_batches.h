#pragma once

#include "gannet/graph_model.h"
#include "gannet/loader.h"
#include "gannet/task.h"
#include "training/settings/config.h"
#include "training/trainer/consistency.h"
#include "training/trainer/node_query.h"

// The batches that `gannet train` learns from, and their loss.
namespace gannet::internal {

// Whether so many nodes make one batch without sampling. Then a worker's share is the same at every
// step.
bool IsOneWholeBatch(const TrainConfig& config, int64_t nodes);

// A split's nodes, with the task's targets as the labels, on the CPU. The nodes of `left_out`,
// which ascend, are in no batch.
Examples<TensorBatch> NodeBatches(const Graph& graph, const TrainConfig& config,
                                  const std::string& split, const NodeQuery& query,
                                  Array<NodeId> left_out = {});

// The training nodes with their labels, and after them in each batch their companions.
Examples<TensorBatch> BatchesWithCompanions(const Graph& graph, const TrainConfig& config,
                                            const NodeQuery& query, const Consistency& consistency);

inline auto TaskLoss(GraphModel& model, const Task& task) {
  return [&](const TensorBatch& batch) { return task.LossOf(model.forward(batch), batch.labels); };
}

}  // namespace gannet::internal
