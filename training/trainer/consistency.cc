#include "training/trainer/consistency.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "base/random.h"
#include "gannet/task.h"
#include "training/inputs/graph_statistics.h"
#include "training/run/module_state.h"
#include "training/trainer/node_batches.h"

namespace gannet::internal {
namespace {

constexpr int64_t kDrawnCompanions = 8;
constexpr double kSharpening = 2;
// An untrained model's answers are not worth holding it to.
constexpr double kStepsToFullWeight = 100;

at::Tensor OutputsWithoutDropout(GraphModel& model, const TensorBatch& batch) {
  const at::NoGradGuard no_grad;
  const bool was_training = SetTrainingMode(model, false);
  at::Tensor outputs = model.forward(batch);
  SetTrainingMode(model, was_training);
  return outputs;
}

// [classes, nodes], so that the CPU fills its vectors however few the classes are. Unlike softmax,
// these operators round alike on any number of threads.
at::Tensor SharesByClass(const at::Tensor& logits) {
  return logits.t().contiguous().log_softmax(0).exp();
}

}  // namespace

Consistency::Consistency(Graph graph, const TrainConfig& config)
    : graph_(std::move(graph)),
      task_(config.task),
      types_(LabelledTypes(graph_, config)),
      examples_(SplitSize(graph_, config.train_split)),
      whole_(IsOneWholeBatch(config, examples_)) {
  const GraphInfo& info = graph_.info();
  double eligible = 0;
  for (const TypeId type : types_) eligible += static_cast<double>(info.nodes_by_type.at(type));
  const double for_an_example = whole_
                                    ? eligible / static_cast<double>(examples_)
                                    : kDrawnCompanions * eligible / static_cast<double>(info.nodes);
  weight_ = config.consistency / for_an_example;
}

Array<NodeId> Consistency::Companions(std::span<const int64_t> positions,
                                      const RandomKey& key) const {
  const int64_t nodes = graph_.info().nodes;
  const auto first_of = [&](int64_t position) {
    return static_cast<int64_t>(static_cast<__int128_t>(position) * nodes / examples_);
  };
  Array<int64_t> places;
  for (const int64_t position : positions) {
    if (whole_) {
      for (int64_t i = first_of(position); i < first_of(position + 1); ++i) places.push_back(i);
      continue;
    }
    const Stream stream = Stream(key, Purpose::kDrawNodes).Fork(position);
    for (int64_t i = 0; i < kDrawnCompanions; ++i) {
      places.push_back(static_cast<int64_t>(stream.Below(i, nodes)));
    }
  }
  const Array<NodeId> drawn = graph_.NodesAt(kAllNodes, places);
  const Array<TypeId> types = graph_.NodeTypes(drawn);
  Array<NodeId> companions;
  for (size_t i = 0; i < drawn.size(); ++i) {
    if (std::ranges::binary_search(types_, types[i])) companions.push_back(drawn[i]);
  }
  return companions;
}

Loss Consistency::LossOf(GraphModel& model, const TensorBatch& batch) const {
  const int64_t own = batch.labels.size(0);
  const at::Tensor outputs = model.forward(batch);
  Loss loss = task_->LossOf(outputs.narrow(0, 0, own), batch.labels);
  if (outputs.size(0) == own) return loss;

  const at::Tensor aims =
      SharesByClass(OutputsWithoutDropout(model, batch).slice(0, own) * kSharpening);
  const at::Tensor gaps = SharesByClass(outputs.slice(0, own)) - aims;
  const at::Tensor distance = (gaps * gaps).sum(at::kDouble).to(at::kFloat);
  const double ramp = std::min(1.0, static_cast<double>(batch.key.step) / kStepsToFullWeight);
  loss.sum = loss.sum + distance * (weight_ * ramp);
  return loss;
}

}  // namespace gannet::internal
