#pragma once

#include <algorithm>

#include "gannet/encoders.h"
#include "gannet/explanation.h"
#include "training/explain/attribution.h"

namespace gannet::internal {

// How a model's batches are made, on any device.
struct NeighborhoodSource {
  Graph graph;
  InputNames names;
  // With features, and one block of a few edges for each seed.
  std::function<Batch(std::span<const NodeId> seeds)> sample_one_hop;
};

// A batch whose node and edge inputs are to be attributed. Their stand-ins are the rows of other
// nodes of the same type, and those of other edges.
class VariedBatch {
 public:
  // So many of the batch's first nodes are what is explained. It borrows `source`.
  VariedBatch(TensorBatch batch, int64_t own_nodes, const NeighborhoodSource& source,
              int64_t most_rounds);

  // Fewer for a large batch.
  int64_t rounds() const { return rounds_; }
  int64_t stand_ins() const { return std::min(rounds_, kRoundsOfAPass); }  // For each row.
  // Those of the nodes, and then of each block's edges if the model sees any.
  const std::vector<VariedInput>& inputs() const { return inputs_; }
  // A further input for each node, whose stand-ins `rows_of` gives for some other nodes.
  VariedInput OfNodes(const at::Tensor& actual, const std::string& column,
                      const std::function<at::Tensor(std::span<const NodeId>)>& rows_of) const;

  // The batch with values in place of inputs(). Any further values are passed over.
  TensorBatch With(std::span<const NodeInput> values) const;

  // Adds what the attribution found for inputs(), and for one made by OfNodes.
  void Describe(const Attribution& attribution, Explanation& explanation);
  void DescribeNodes(const InputEffects& effects, Explanation& explanation);
  // Gives these neighbours equal shares of an effect.
  void Credit(std::span<const NodeId> nodes, const std::string& column, double effect);
  // Lists the neighbours, and puts them and the columns in order.
  void Finish(Explanation& explanation) const;

 private:
  void ChooseStandIns();
  void Credit(int64_t place, const InputEffects::OfRow& part);

  TensorBatch batch_;
  int64_t own_nodes_;
  const NeighborhoodSource& source_;
  Array<NodeId> nodes_;
  int64_t rounds_;
  Array<NodeId> others_;  // Whose rows stand in.
  std::vector<VariedInput> inputs_;
  std::vector<InputEffects::OfRow> of_nodes_;  // By place in the batch.
};

// Adds each column's effects to those that the explanation has for it.
void AddColumns(const InputEffects& effects, bool of_edges, Explanation& explanation);

}  // namespace gannet::internal
