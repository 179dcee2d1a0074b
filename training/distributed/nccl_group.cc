#include "training/distributed/nccl_group.h"

#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/fail.h"

namespace gannet::internal {

// NOLINTBEGIN(concurrency-mt-unsafe)
void PrepareForNccl() {
  // Otherwise LibTorch's watchdog ends the process on a failure, before anything is saved.
  setenv("TORCH_NCCL_BLOCKING_WAIT", "1", /*replace=*/1);
  // Sums that NVSwitch takes may be rounded differently from run to run.
  setenv("NCCL_NVLS_ENABLE", "0", /*replace=*/0);
}
// NOLINTEND(concurrency-mt-unsafe)

void NcclGroup::Wait(c10d::Work& work) const {
  // LibTorch's blocking wait sleeps a millisecond at a time, which is much of a step.
  const Clock::time_point start = Clock::now();
  while (!work.isCompleted()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > timeout_) {
      throw std::runtime_error(Text("NCCL did not finish an exchange within ",
                                    std::chrono::duration<double>(timeout_).count(), " s"));
    }
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, std::chrono::seconds(1)));
  }
  work.wait(timeout_);
}

void NcclGroup::Abort() noexcept {
  try {
    if (!std::exchange(aborted_, true)) backend_->abort();
  } catch (const std::exception&) {
    return;  // The error that led here is the one to report.
  }
}

}  // namespace gannet::internal
