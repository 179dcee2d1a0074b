#include "gannet/workers.h"

#include <ATen/Parallel.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>
#include <torch/csrc/distributed/c10d/HashStore.hpp>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>

#include "base/fail.h"
#include "base/parallel.h"
#include "gannet/cuda.h"
#include "ops/cuda_library.h"
#include "training/distributed/attempt.h"
#include "training/distributed/cuda/plugin.h"
#include "training/distributed/nccl_group.h"
#include "training/distributed/rendezvous.h"
#include "training/doctor/libtorch_check.h"

namespace gannet {
namespace {

using internal::CudaFunction;
using internal::Fail;
using internal::Launch;
using Group = c10::intrusive_ptr<c10d::Backend>;
using StorePointer = c10::intrusive_ptr<c10d::Store>;
using Gloo = c10d::ProcessGroupGloo;

at::Device TakeGpu(int local_rank) {
  const at::Device device(at::kCUDA, static_cast<at::DeviceIndex>(local_rank % RequireCuda()));
  at::globalContext().lazyInitDevice(at::kCUDA);
  if (const std::string problem = internal::ProblemWithGpu(device.index()); !problem.empty()) {
    Fail(ErrorCode::kFailedPrecondition, problem);
  }
  c10::impl::VirtualGuardImpl(at::kCUDA).setDevice(device);
  return device;
}

Group NewGloo(const StorePointer& store, const Launch& launch, const std::string& address,
              std::chrono::milliseconds timeout) {
  // LibTorch's default follows GLOO_SOCKET_IFNAME, and otherwise whatever the machine's name means.
  const bool chosen = !internal::Variable("GLOO_SOCKET_IFNAME").empty();
  const auto options =
      chosen ? Gloo::Options::create_default(timeout) : Gloo::Options::create(timeout);
  if (!chosen) options->devices = {Gloo::createDeviceForHostname(address)};
  return c10::make_intrusive<Gloo>(store, launch.rank, launch.size, options);
}

at::Tensor ByteView(std::string& bytes) {
  return at::from_blob(bytes.data(), {std::ssize(bytes)}, at::kByte);
}

}  // namespace

class Workers::State {
 public:
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (gloo && rendezvous && !broken_) rendezvous->Leave();
  }

  // Returns the call that waits for the exchange. It must not outlive this state.
  template <class Begin>
  std::function<void()> Start(const at::Tensor& tensor, const Begin& begin) {
    internal::Require(tensor.defined() && tensor.is_contiguous(),
                      "workers exchange contiguous tensors only");
    std::vector<at::Tensor> tensors{tensor.detach()};
    const bool by_nccl = tensor.is_cuda() && nccl;
    c10::intrusive_ptr<c10d::Work> work;
    Exchange([&] { work = begin(by_nccl ? nccl->backend() : *gloo, tensors); });
    if (by_nccl) return [this, work] { Exchange([&] { nccl->Wait(*work); }); };
    return [this, work] { Exchange([&] { work->wait(); }); };
  }

  template <class Action>
  void Exchange(const Action& action) {
    try {
      action();
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      broken_ = true;
      if (nccl) nccl->Abort();
      Fail(ErrorCode::kUnavailable, "worker ", launch.rank, internal::kNoContact, ": ",
           internal::Cause(error));
    }
  }

  void Meet(const WorkerOptions& options) {
    try {
      if (!launch.host.empty()) {
        rendezvous = std::make_unique<internal::Rendezvous>(launch, options.timeout, options.log);
        attempt.starters.insert(rendezvous->first_meeting());
        attempt.repeated |= rendezvous->restarted();
        store_ = StorePointer::reclaim_copy(&rendezvous->store());
      }
      if (launch.size == 1 && options.backend == Backend::kAuto) return;
      gloo = NewGloo(Section("gloo"), launch, rendezvous ? rendezvous->OwnAddress() : "127.0.0.1",
                     options.timeout);
    } catch (const std::exception& error) {
      Fail(ErrorCode::kUnavailable, "worker ", launch.rank, internal::kNoContact, " at ",
           launch.host, ":", launch.port, ": ", internal::Cause(error));
    }
  }

  void StartNccl(std::chrono::milliseconds timeout) {
    Exchange([&] {
      nccl = std::make_unique<internal::NcclGroup>(
          Group::reclaim(CudaFunction<decltype(gannet_new_nccl)>("gannet_new_nccl")(
              Section("nccl").get(), launch.rank, launch.size, timeout.count())),
          timeout);
      // Now, while all are known to be there. The first exchange would wait without a timeout.
      nccl->backend().eagerConnectSingleDevice(device);
    });
  }

  Launch launch;
  internal::Attempt attempt;
  c10::Device device = c10::kCPU;
  std::unique_ptr<internal::Rendezvous> rendezvous;
  Group gloo;  // Whenever anything is exchanged. It carries all that NCCL does not.
  std::unique_ptr<internal::NcclGroup> nccl;

 private:
  StorePointer Section(const char* prefix) const {
    return c10::make_intrusive<c10d::PrefixStore>(prefix, store_);
  }

  StorePointer store_ = c10::make_intrusive<c10d::HashStore>();
  bool broken_ = false;
};

Workers::Workers() : state_(std::make_shared<State>()) {}

Workers Workers::Join(const WorkerOptions& options) {
  internal::RequireInRange("the number of threads", options.threads, 0, 4096);
  internal::Require(options.timeout.count() > 0, "the workers' timeout must be positive");
  internal::CheckLibTorch();
  mallopt(M_MMAP_MAX, 0);                // NOLINT(concurrency-mt-unsafe): called before any thread.
  mallopt(M_TRIM_THRESHOLD, INT32_MAX);  // NOLINT(concurrency-mt-unsafe)

  Workers workers;
  State& state = *workers.state_;
  state.launch = internal::ReadLaunch().value_or(Launch{});
  const bool cuda = options.device == DeviceKind::kCuda;
  internal::Require(cuda || options.backend != Backend::kNccl, "NCCL needs the device cuda");
  if (cuda) {
    internal::PrepareForNccl();
    state.device = TakeGpu(state.launch.local_rank);
  }
  state.attempt = internal::ReadAttempt();
  state.Meet(options);
  state.attempt = internal::MergedAttempts(state.attempt, workers);

  const std::string cores = internal::CoreSetName();
  const auto rivals = static_cast<int>(std::ranges::count(workers.Gather(cores), cores));
  if (options.threads > 0) {
    at::set_num_threads(options.threads);
  } else if (!internal::UserChoseThreads()) {
    at::set_num_threads(std::max(1, internal::AvailableCores() / rivals));
  }

  if (cuda && state.gloo && options.backend != Backend::kGloo) {
    // NCCL takes workers with different values of this variable to be on different machines.
    const std::vector<std::string> gpus = workers.Gather(
        internal::Variable("NCCL_HOSTID") +
        CudaFunction<decltype(gannet_gpu_name)>("gannet_gpu_name")(state.device.index()));
    const bool shared = std::set(gpus.begin(), gpus.end()).size() < gpus.size();
    internal::Require(!shared || options.backend == Backend::kAuto,
                      "NCCL needs a GPU for each worker; Gloo lets them share");
    if (!shared) state.StartNccl(options.timeout);
  }
  return workers;
}

Workers Workers::Alone() const {
  const Workers alone;
  alone.state_->device = device();
  return alone;
}

int Workers::rank() const { return state_->launch.rank; }
int Workers::size() const { return state_->launch.size; }
c10::Device Workers::device() const { return state_->device; }
int Workers::threads() const { return at::get_num_threads(); }

const internal::Attempt& internal::AttemptOf(const Workers& workers) {
  return workers.state_->attempt;
}

std::optional<Backend> Workers::backend() const {
  if (!state_->gloo) return std::nullopt;
  return state_->nccl ? Backend::kNccl : Backend::kGloo;
}

void Workers::Barrier() const { StartSum(at::zeros({1}, at::kLong))(); }

std::function<void()> Workers::StartSum(const at::Tensor& tensor) const {
  if (!backend()) return [] {};
  const auto sum = [](c10d::Backend& group, auto& tensors) { return group.allreduce(tensors); };
  return [state = state_, wait = state_->Start(tensor, sum)] { wait(); };
}

void Workers::Broadcast(const at::Tensor& tensor) const {
  if (!backend() || tensor.numel() == 0) return;
  state_->Start(tensor,
                [](c10d::Backend& group, auto& tensors) { return group.broadcast(tensors); })();
}

std::string Workers::FromFirst(const std::function<std::string()>& make) const {
  if (size() == 1) return make();
  std::string bytes;
  int64_t code = 0;
  try {
    if (rank() == 0) bytes = make();
  } catch (const Error& error) {
    bytes = error.what();
    code = static_cast<int64_t>(error.code());
  }
  const at::Tensor header = at::tensor({code, int64_t{std::ssize(bytes)}}, at::kLong);
  Broadcast(header);
  code = header.data_ptr<int64_t>()[0];
  bytes.resize(header.data_ptr<int64_t>()[1]);
  Broadcast(ByteView(bytes));
  if (code != 0) throw Error(static_cast<ErrorCode>(code), bytes);
  return bytes;
}

std::vector<std::string> Workers::Gather(const std::string& bytes) const {
  if (size() == 1) return {bytes};
  const at::Tensor lengths = at::zeros({size()}, at::kLong);
  const std::span length(lengths.data_ptr<int64_t>(), size());
  length[rank()] = std::ssize(bytes);
  StartSum(lengths)();

  std::vector<at::Tensor> mine{at::zeros({std::ranges::max(length) + 1}, at::kByte)};
  std::memcpy(mine[0].data_ptr(), bytes.data(), bytes.size());
  std::vector<std::vector<at::Tensor>> all{
      at::empty({size(), mine[0].numel()}, at::kByte).unbind()};
  state_->Exchange([&] { state_->gloo->allgather(all, mine)->wait(); });
  std::vector<std::string> result(size());
  for (int worker = 0; worker < size(); ++worker) {
    result[worker].assign(static_cast<const char*>(all[0][worker].data_ptr()), length[worker]);
  }
  return result;
}

}  // namespace gannet
