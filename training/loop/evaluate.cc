// Losses and scores of classifiers.

#include "training/loop/evaluate.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/nll_loss.h>

#include "base/fail.h"
#include "training/distributed/agreement.h"
#include "training/metrics/tally.h"
#include "training/run/module_state.h"

namespace gannet {
namespace {

constexpr int64_t kNoLabel = -1;

// Otherwise the labels are a yes or no for each logit.
bool OneClassARow(const at::Tensor& logits, const at::Tensor& labels) {
  internal::Require(logits.defined() && labels.defined(), "a loss needs logits and labels");
  const bool one_class = logits.dim() == 2 && labels.dim() == 1 &&
                         labels.size(0) == logits.size(0) && labels.scalar_type() == at::kLong;
  const bool answers = (logits.dim() == 1 || logits.dim() == 2) && labels.sizes() == logits.sizes();
  internal::Require((one_class || answers) && (logits.dim() == 1 || logits.size(1) > 0),
                    "logits must be [rows, classes] with int64 labels [rows], or have the labels' "
                    "shape; got logits ",
                    logits.sizes(), " and ", labels.scalar_type(), " labels ", labels.sizes());
  return one_class;
}

class EvaluationMode {
 public:
  explicit EvaluationMode(torch::nn::Module& model)
      : model_(model), before_(internal::SetTrainingMode(model, false)) {}
  EvaluationMode(const EvaluationMode&) = delete;
  EvaluationMode& operator=(const EvaluationMode&) = delete;
  ~EvaluationMode() { internal::SetTrainingMode(model_, before_); }

 private:
  torch::nn::Module& model_;
  bool before_;
  at::NoGradGuard no_grad_;
};

}  // namespace

Loss ClassLoss(const at::Tensor& logits, const at::Tensor& labels) {
  if (OneClassARow(logits, labels)) {
    const auto count = labels.ne(kNoLabel).sum().item<int64_t>();
    // With the classes first, the CPU's softmax runs across rows and fills its vectors however few
    // the classes are.
    const at::Tensor log_shares =
        logits.is_cpu() ? logits.t().contiguous().log_softmax(0).t() : logits.log_softmax(1);
    return {at::nll_loss(log_shares, labels, {}, at::Reduction::Sum, kNoLabel), count, logits,
            labels};
  }
  const int64_t classes = logits.dim() == 2 ? logits.size(1) : 1;
  const at::Tensor targets = labels.to(logits.scalar_type());
  const at::Tensor known = targets.ge(0);
  const at::Tensor sum = at::binary_cross_entropy_with_logits(
      logits, targets.clamp_min(0), known.to(logits.scalar_type()), {}, at::Reduction::Sum);
  const at::Tensor rows = logits.dim() == 2 ? known.any(1) : known;
  return {sum / classes, rows.sum().item<int64_t>(), logits, labels};
}

namespace internal {

void AddToTally(const Loss& loss, Tally& tally) {
  if (loss.count == 0) return;
  tally.AddLoss(loss.sum.item<double>(), loss.count);
  if (!loss.logits.defined()) return;
  const bool one_class = OneClassARow(loss.logits, loss.labels);
  const at::Tensor logits = loss.logits.to(at::kCPU, at::kFloat).contiguous();
  const at::Tensor labels = loss.labels.to(at::kCPU, at::kLong).contiguous();
  std::invoke(one_class ? &Tally::AddClasses : &Tally::AddAnswers, tally,
              std::span(logits.const_data_ptr<float>(), logits.numel()),
              logits.dim() == 2 ? logits.size(1) : 1,
              std::span(labels.const_data_ptr<int64_t>(), labels.numel()));
}

std::optional<Score> EvaluateUnless(const std::function<bool()>& interrupted,
                                    torch::nn::Module& model, const Examples<BoundBatch>& examples,
                                    const Workers& workers, LoaderOptions options) {
  const EvaluationMode mode(model);
  options.shuffle = false;
  Loader<BoundBatch> loader(examples, workers, options);
  Tally mine;
  int64_t step = 0;
  for (; step < loader.steps_per_epoch() && !interrupted(); ++step) {
    AddToTally(loader.Get(step)(), mine);
  }
  Tally all;
  for (const std::string& part :
       workers.Gather(step == loader.steps_per_epoch() ? mine.Encode() : "")) {
    if (part.empty()) return std::nullopt;
    all.Merge(part);
  }
  return all.Result();
}

Score EvaluateBound(torch::nn::Module& model, const Examples<BoundBatch>& examples,
                    const Workers& workers, const LoaderOptions& options) {
  RequireSameGraph(workers, examples.graph);
  return EvaluateUnless([] { return false; }, model, examples, workers, options).value_or(Score{});
}

}  // namespace internal
}  // namespace gannet
