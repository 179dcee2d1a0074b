#include <ATen/ATen.h>

#include "base/fail.h"
#include "gannet/task.h"
#include "ops/transfer.h"
#include "training/metrics/link_metrics.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet {
namespace internal {
namespace {

class LinkTask : public Task {
 public:
  explicit LinkTask(bool for_vectors) : Task({}), for_vectors_(for_vectors) {}

  std::string name() const override { return for_vectors_ ? kEmbedTask : kLinkTask; }
  std::string Describe() const override {
    return for_vectors_ ? "a vector to learn for each node" : "links to predict";
  }
  int64_t width() const override { return 1; }

  TargetReader Targets(const Graph& /*graph*/) const override {
    Fail(ErrorCode::kInvalidArgument, "the task ", name(), " has no targets for nodes");
  }
  at::Tensor Labelled(const at::Tensor& targets) const override { return targets.ge(0); }

  // The softmax orders one source's targets. The two logistic terms make a score the log odds
  // against a random target, so that the scores of different sources can be compared.
  Loss LossOf(const at::Tensor& outputs, const at::Tensor& targets) const override {
    const at::Tensor negative = SentTo(outputs.device(), targets);
    const at::Tensor own = at::zeros_like(negative);
    const at::Tensor pair = outputs.gather(1, at::stack({own, negative}, 1));
    const at::Tensor order = at::cross_entropy_loss(outputs, own, {}, at::Reduction::None);
    const at::Tensor odds = at::softplus(-pair.select(1, 0)) + at::softplus(pair.select(1, 1));
    return {(order + odds).sum(), outputs.size(0), outputs, targets};
  }

  MetricSet metrics() const override { return LinkMetrics(); }
  Row RowOf(std::span<const float> outputs) const override { return {{"score", outputs[0]}}; }

 private:
  bool for_vectors_;
};

}  // namespace
}  // namespace internal

std::shared_ptr<const Task> LinkPrediction() { return std::make_shared<internal::LinkTask>(false); }
std::shared_ptr<const Task> NodeEmbedding() { return std::make_shared<internal::LinkTask>(true); }

}  // namespace gannet
