#include <ATen/ATen.h>

#include "gannet/loss.h"
#include "ops/transfer.h"
#include "training/metrics/class_metrics.h"

namespace gannet {

Loss ClassLoss(const at::Tensor& logits, const at::Tensor& labels) {
  constexpr int64_t kNoLabel = -1;
  if (internal::OneClassARow(logits, labels)) {
    const auto count = labels.ne(kNoLabel).sum().item<int64_t>();
    // With the classes first, the CPU's softmax runs across rows and fills its vectors however few
    // the classes are.
    const at::Tensor log_shares =
        logits.is_cpu() ? logits.t().contiguous().log_softmax(0).t() : logits.log_softmax(1);
    const at::Tensor sent = internal::SentTo(logits.device(), labels);
    return {at::nll_loss(log_shares, sent, {}, at::Reduction::Sum, kNoLabel), count, logits,
            labels};
  }
  const int64_t classes = logits.dim() == 2 ? logits.size(1) : 1;
  const at::Tensor targets = internal::SentTo(logits.device(), labels).to(logits.scalar_type());
  const at::Tensor sum = at::binary_cross_entropy_with_logits(
      logits, targets.clamp_min(0), targets.ge(0).to(logits.scalar_type()), {}, at::Reduction::Sum);
  const at::Tensor rows = logits.dim() == 2 ? labels.ge(0).any(1) : labels.ge(0);
  return {sum / classes, rows.sum().item<int64_t>(), logits, labels};
}

}  // namespace gannet
