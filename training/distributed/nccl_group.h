#pragma once

#include <chrono>
#include <torch/csrc/distributed/c10d/Backend.hpp>

namespace gannet::internal {

// Sets the variables that NCCL and LibTorch's use of it read. Call it before any thread starts.
void PrepareForNccl();

// Makes NCCL fail as Gloo does: in the call that waits, and on this worker alone. LibTorch's own
// wait() only orders two streams, and its shutdown() waits for every other worker.
class NcclGroup {
 public:
  NcclGroup(c10::intrusive_ptr<c10d::Backend> backend, std::chrono::milliseconds timeout)
      : backend_(std::move(backend)), timeout_(timeout) {}
  NcclGroup(const NcclGroup&) = delete;
  NcclGroup& operator=(const NcclGroup&) = delete;
  ~NcclGroup() { Abort(); }

  c10d::Backend& backend() const { return *backend_; }

  // Returns when the exchange is over. Throws if it failed, or takes longer than the timeout.
  void Wait(c10d::Work& work) const;

  // Ends the exchanges under way, whose kernels would otherwise keep the GPU for ever.
  void Abort() noexcept;

 private:
  c10::intrusive_ptr<c10d::Backend> backend_;
  std::chrono::milliseconds timeout_;
  bool aborted_ = false;
};

}  // namespace gannet::internal
