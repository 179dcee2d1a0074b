#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "gannet/graph.h"
#include "gannet/loss.h"
#include "gannet/metrics.h"
#include "gannet/row.h"

namespace gannet {

// What a model learns about nodes: the targets, the width of the model's output, the loss, the
// metrics and the rows of a file of predictions. The loop, the predictor and the report know
// nothing else of it. Its methods may be called from many threads at once.
class Task {
 public:
  // Gives a tensor on the CPU with a row for each of the nodes, also for one without a target.
  using TargetReader = std::function<at::Tensor(std::span<const NodeId> nodes)>;

  // `target` is the node feature to learn, as the training graph describes it.
  explicit Task(FeatureInfo target) : target_(std::move(target)) {}
  virtual ~Task() = default;

  const FeatureInfo& target() const { return target_; }

  // As a run records it: "classify".
  virtual std::string name() const = 0;
  // For the log: "7 classes".
  virtual std::string Describe() const { return name() + " " + target_.name; }
  // How many numbers the model gives for a node.
  virtual int64_t width() const = 0;

  // The graph may be another than the training graph. It throws if it cannot read that one's
  // targets.
  virtual TargetReader Targets(const Graph& graph) const = 0;
  // A boolean for each row of `targets`: whether the node has a target.
  virtual at::Tensor Labelled(const at::Tensor& targets) const = 0;
  // Of the labelled rows of `outputs` [nodes, width]. There may be none. The built-in tasks take
  // targets on the outputs' device or, which spares a wait for a GPU, on the CPU.
  virtual Loss LossOf(const at::Tensor& outputs, const at::Tensor& targets) const = 0;
  virtual MetricSet metrics() const = 0;
  // What follows a node's id in a file of predictions.
  virtual Row RowOf(std::span<const float> outputs) const = 0;

 private:
  FeatureInfo target_;
};

// One class for each node or, if the label is wider than 1, a yes or no to each class. In another
// graph it matches the classes by name. The answer is yes, or the second of two classes, where its
// log odds exceed `cut`: see Score::best_cut.
std::shared_ptr<const Task> Classification(const FeatureInfo& label, double cut = 0);

// A number for each node, from the feature or the column with the target's name. The model learns
// (number - offset) * factor, by the target's first column offset and factor if it has them.
// Metrics and predictions are in the number's own unit.
std::shared_ptr<const Task> Regression(const FeatureInfo& target);

// Whether edges exist. Its outputs have a row for each link: the link's score, and then those of
// negatives. Its targets name the column of one negative in each row. See gannet/edge_model.h.
std::shared_ptr<const Task> LinkPrediction();
// The same loss, to learn a vector for each node.
std::shared_ptr<const Task> NodeEmbedding();

}  // namespace gannet
