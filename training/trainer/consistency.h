#pragma once

#include "gannet/graph_model.h"
#include "gannet/loss.h"
#include "gannet/tensor_batch.h"
#include "training/settings/config.h"

// Learning from nodes without their labels. With dropout, the model is asked to give such a node
// the answer that it gives without dropout, and to be surer of it. Where labels are few, that moves
// the borders between classes to where few nodes lie.
namespace gannet::internal {

class Consistency {
 public:
  Consistency(Graph graph, const TrainConfig& config);

  // The further seeds that the training examples at these positions bring into their batch. They
  // depend on the example and the key alone, and so not on the workers.
  Array<NodeId> Companions(std::span<const int64_t> positions, const RandomKey& key) const;

  // For a batch whose companions follow the seeds that have labels.
  Loss LossOf(GraphModel& model, const TensorBatch& batch) const;

 private:
  Graph graph_;
  std::shared_ptr<const Task> task_;
  std::vector<TypeId> types_;  // Those that have labels.
  int64_t examples_;
  bool whole_;         // Every node is a companion in every step.
  double weight_ = 0;  // Of one companion.
};

}  // namespace gannet::internal
