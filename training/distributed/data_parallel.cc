#include "gannet/data_parallel.h"

#include <ATen/ThreadLocalState.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "base/clock.h"
#include "base/fail.h"
#include "ops/transfer.h"
#include "training/distributed/agreement.h"
#include "training/distributed/row_exchange.h"
#include "training/run/module_state.h"

namespace gannet {
namespace {

using internal::Require;

// The gradients of some parameters, and after them a mark for each: how many workers used it.
struct Bucket {
  struct Slot {
    at::Tensor parameter;
    at::Tensor gradient;  // A view of `flat`.
    bool filled = false;
  };

  explicit Bucket(const std::vector<at::Tensor>& parameters) {
    int64_t size = 0;
    for (const at::Tensor& parameter : parameters) size += parameter.numel();
    flat = at::zeros({size + std::ssize(parameters)}, parameters[0].options());
    marks = flat.narrow(0, size, std::ssize(parameters));
    int64_t start = 0;
    for (const at::Tensor& parameter : parameters) {
      slots.push_back(
          {parameter, flat.narrow(0, start, parameter.numel()).view(parameter.sizes())});
      start += parameter.numel();
    }
  }

  bool full() const { return std::ranges::all_of(slots, &Slot::filled); }

  void Seal() const {
    marks.fill_(1);
    for (int64_t i = 0; i < std::ssize(slots); ++i) {
      if (slots[i].filled) continue;
      slots[i].gradient.zero_();
      marks[i].zero_();
    }
  }

  void HandOut(int64_t count) const {
    // Reading the marks makes a GPU wait, so it is done only when they can tell something new.
    const at::Tensor used = full() ? at::Tensor() : marks.ne(0).cpu();
    flat.div_(count);
    for (size_t i = 0; i < slots.size(); ++i) {
      const bool any = !used.defined() || used.data_ptr<bool>()[i];
      slots[i].parameter.mutable_grad() = any ? slots[i].gradient : at::Tensor();
    }
  }

  at::Tensor flat;
  at::Tensor marks;
  std::vector<Slot> slots;
};

// Last parameter first, which is about the order in which backward reaches them.
std::vector<Bucket> MakeBuckets(const NamedTensors& parameters, int64_t bucket_bytes) {
  std::vector<Bucket> buckets;
  std::vector<at::Tensor> group;
  int64_t bytes = 0;
  for (const auto& [name, parameter] : std::views::reverse(parameters)) {
    Require(parameter.device() == parameters[0].second.device(), "DataParallel: ", name, " and ",
            parameters[0].first, " are on different devices");
    bytes += static_cast<int64_t>(parameter.nbytes());
    if (!group.empty() && (bytes > bucket_bytes || parameter.dtype() != group[0].dtype())) {
      buckets.emplace_back(std::exchange(group, {}));
      bytes = static_cast<int64_t>(parameter.nbytes());
    }
    group.push_back(parameter);
  }
  if (!group.empty()) buckets.emplace_back(group);
  return buckets;
}

std::string Layout(const NamedTensors& tensors, int64_t bucket_bytes) {
  std::string text = internal::Text(bucket_bytes);
  for (const auto& [name, tensor] : tensors) {
    text += internal::Text(name, tensor.sizes(), tensor.dtype(), tensor.requires_grad(),
                           tensor.device().type());
  }
  return text;
}

bool HasGradient(const Loss& loss) { return loss.count > 0 && loss.sum.requires_grad(); }

}  // namespace

class DataParallel::State {
 public:
  State(torch::nn::Module& model, Workers workers, const DataParallelOptions& options)
      : workers_(std::move(workers)),
        parameters_(internal::TrainedParameters(model)),
        tables_(internal::TrainedTables(model)) {
    if (!workers_.backend()) return;
    const at::NoGradGuard no_grad;
    const NamedTensors tensors = internal::ParametersAndBuffers(model);
    internal::RequireAgreement(workers_, "models", Layout(tensors, options.bucket_bytes));
    for (const auto& [name, tensor] : tensors) {
      const at::Tensor plain = tensor.contiguous();
      workers_.Broadcast(plain);
      tensor.copy_(plain);
    }
    buckets_ = MakeBuckets(parameters_, options.bucket_bytes);
    for (Bucket& bucket : buckets_) {
      for (Bucket::Slot& slot : bucket.slots) {
        const unsigned hook = slot.parameter.register_hook(
            [this, &slot](const at::Tensor& gradient) { Fill(slot, gradient); });
        hooks_.emplace_back(slot.parameter, hook);
      }
    }
  }

  void RemoveHooks() const {
    for (const auto& [parameter, hook] : hooks_) parameter.remove_hook(hook);
  }

  std::function<StepResult()> StartBackward(const Loss& loss, bool stop) {
    Require(loss.count == 0 || (loss.count > 0 && loss.sum.defined() && loss.sum.numel() == 1),
            "a Loss is one number, summed over its count of examples");
    ClearGradients();
    // A worker has one device, so handing the pass to that device's thread would only cost time.
    at::ThreadLocalState on_this_thread;
    on_this_thread.set_multithreading_enabled(false);
    const at::ThreadLocalStateGuard guard(on_this_thread);
    if (!workers_.backend()) return Alone(loss, stop);
    return [result = Together(loss, stop)] { return result; };
  }

 private:
  void ClearGradients() const {
    for (const auto& [name, parameter] : parameters_) parameter.mutable_grad().reset();
    for (const auto& [name, table] : tables_) table.mutable_grad().reset();
  }

  static std::function<StepResult()> Alone(const Loss& loss, bool stop) {
    if (loss.count == 0) return [stop] { return StepResult{.stop = stop}; };
    const auto sum = std::make_shared<internal::PendingNumber>(loss.sum);
    if (HasGradient(loss)) loss.sum.div(loss.count).backward();
    return [sum, count = loss.count, stop] {
      return StepResult{sum->Read() / static_cast<double>(count), count, stop};
    };
  }

  // Sums are reduced and then divided, so backward need not wait to learn the others' counts.
  StepResult Together(const Loss& loss, bool stop) {
    for (Bucket& bucket : buckets_) {
      for (Bucket::Slot& slot : bucket.slots) slot.filled = false;
    }
    const internal::PendingNumber sum(loss.count > 0 ? loss.sum : at::zeros({}));
    sent_.clear();
    listening_ = true;
    try {
      if (HasGradient(loss)) loss.sum.backward();
    } catch (...) {
      listening_ = false;
      throw;
    }
    listening_ = false;

    const at::NoGradGuard no_grad;
    const internal::Clock::time_point start = internal::Clock::now();
    while (sent_.size() < buckets_.size()) SendNext();
    const at::Tensor totals = at::zeros({3}, at::kDouble);
    const std::span total(totals.data_ptr<double>(), 3);
    total[0] = sum.Read();
    total[1] = static_cast<double>(loss.count);
    total[2] = stop ? 1 : 0;
    // These go by Gloo, which notices a lost worker at once. NCCL would wait for its timeout.
    workers_.StartSum(totals)();
    for (const auto& wait : sent_) wait();
    const auto count = static_cast<int64_t>(total[1]);
    for (const auto& [name, table] : tables_) {
      internal::AverageUsedRows(table, std::max<int64_t>(count, 1), workers_);
    }
    const StepResult result{count > 0 ? total[0] / total[1] : 0, count, total[2] > 0,
                            internal::MillisecondsSince(start)};
    for (const Bucket& bucket : buckets_) bucket.HandOut(std::max<int64_t>(count, 1));
    return result;
  }

  // Buckets leave in one order on every worker, whichever parameters each has used.
  void Fill(Bucket::Slot& slot, const at::Tensor& gradient) {
    if (!listening_ || !gradient.defined()) return;
    Require(!slot.filled, "DataParallel: a parameter got a second gradient from a nested backward");
    slot.gradient.copy_(gradient.is_sparse() ? gradient.to_dense() : gradient);
    slot.filled = true;
    while (sent_.size() < buckets_.size() && buckets_[sent_.size()].full()) SendNext();
  }

  void SendNext() {
    const Bucket& bucket = buckets_[sent_.size()];
    bucket.Seal();
    sent_.push_back(workers_.StartSum(bucket.flat));
  }

  Workers workers_;
  NamedTensors parameters_;
  NamedTensors tables_;
  std::vector<Bucket> buckets_;
  std::vector<std::pair<at::Tensor, unsigned>> hooks_;
  std::vector<std::function<void()>> sent_;  // Each waits for one bucket.
  bool listening_ = false;
};

DataParallel::DataParallel(torch::nn::Module& model, Workers workers,
                           const DataParallelOptions& options)
    : state_(std::make_unique<State>(model, std::move(workers), options)) {}

DataParallel::~DataParallel() { state_->RemoveHooks(); }

StepResult DataParallel::Backward(const Loss& loss, bool ask_to_stop) {
  return StartBackward(loss, ask_to_stop)();
}

std::function<StepResult()> DataParallel::StartBackward(const Loss& loss, bool ask_to_stop) {
  return state_->StartBackward(loss, ask_to_stop);
}

}  // namespace gannet
