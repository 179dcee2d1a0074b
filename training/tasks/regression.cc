#include <ATen/ATen.h>

#include <cmath>

#include "base/fail.h"
#include "base/quoted.h"
#include "gannet/task.h"
#include "gannet/tensor_batch.h"
#include "ops/transfer.h"
#include "training/tasks/target_column.h"

namespace gannet {
namespace internal {
namespace {

// The targets are summed less `origin`, so that their squares do not swamp their variance.
void AddErrors(const at::Tensor& outputs, const at::Tensor& targets, double origin,
               Totals& totals) {
  const at::Tensor guesses = outputs.to(at::kDouble).contiguous();
  const at::Tensor truths = targets.to(at::kDouble).contiguous();
  const std::span guess(guesses.const_data_ptr<double>(), guesses.numel());
  const std::span truth(truths.const_data_ptr<double>(), truths.numel());
  for (size_t i = 0; i < truth.size(); ++i) {
    const double error = guess[i] - truth[i];
    totals.sums["absolute errors"].Add(std::abs(error));
    totals.sums["squared errors"].Add(error * error);
    totals.sums["targets"].Add(truth[i] - origin);
    totals.sums["squared targets"].Add((truth[i] - origin) * (truth[i] - origin));
  }
}

void SummarizeErrors(Totals totals, Score& score) {
  const auto mean = [&](const char* name) {
    return totals.sums[name].value() / static_cast<double>(score.count);
  };
  const double variance = mean("squared targets") - mean("targets") * mean("targets");
  score.Set("r2", 1 - mean("squared errors") / variance);
  score.Set("rmse", std::sqrt(mean("squared errors")));
  score.Set("mae", mean("absolute errors"));
}

class RegressionTask : public Task {
 public:
  explicit RegressionTask(const FeatureInfo& target)
      : Task(target),
        offset_(target.column_offsets.empty() ? 0 : target.column_offsets[0]),
        factor_(target.column_factors.empty() ? 1 : target.column_factors[0]) {}

  std::string name() const override { return "regress"; }
  std::string Describe() const override { return "a number to predict"; }
  int64_t width() const override { return 1; }

  TargetReader Targets(const Graph& graph) const override {
    return [column = TargetColumn::Get(graph, target().name)](std::span<const NodeId> nodes) {
      const std::vector<double> numbers = column.Numbers(nodes);
      return ToTensor(Array<double>(numbers.begin(), numbers.end()));
    };
  }

  at::Tensor Labelled(const at::Tensor& targets) const override { return targets.isfinite(); }

  Loss LossOf(const at::Tensor& outputs, const at::Tensor& targets) const override {
    const at::Tensor places = Labelled(targets).nonzero().flatten();
    const at::Tensor truths = targets.index_select(0, places);
    const at::Device device = outputs.device();
    const at::Tensor guesses = outputs.select(1, 0).index_select(0, SentTo(device, places));
    const at::Tensor errors =
        guesses - SentTo(device, ((truths - offset_) * factor_).to(at::kFloat));
    return {.sum = errors.square().sum(),
            .count = places.numel(),
            .logits = guesses.detach().to(at::kDouble) / factor_ + offset_,
            .labels = truths};
  }

  MetricSet metrics() const override {
    return {
        .metrics = {{"r2", "R2"}, {"rmse", "RMSE", Better::kLower}, {"mae", "MAE", Better::kLower}},
        .deciding = {"r2"},
        .add = [origin = offset_](const at::Tensor& outputs, const at::Tensor& targets,
                                  Totals& totals) { AddErrors(outputs, targets, origin, totals); },
        .summarize = SummarizeErrors};
  }

  Row RowOf(std::span<const float> outputs) const override {
    return {{"value", static_cast<float>(outputs[0] / factor_ + offset_)}};
  }

 private:
  double offset_;
  double factor_;
};

}  // namespace
}  // namespace internal

std::shared_ptr<const Task> Regression(const FeatureInfo& target) {
  internal::Require(target.classes.empty() && target.width == 1, "the node feature ",
                    internal::Quoted(target.name), " is not one number a node");
  return std::make_shared<internal::RegressionTask>(target);
}

}  // namespace gannet
