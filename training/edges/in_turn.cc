#include "training/edges/in_turn.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

namespace gannet::internal {

void InTurn(int64_t count, int64_t threads,
            const std::function<at::Tensor(int64_t, int64_t)>& compute,
            const std::function<void(int64_t, const at::Tensor&)>& use) {
  std::mutex mutex;
  std::condition_variable moved;
  std::atomic<int64_t> next = 0;
  int64_t turn = 0;
  bool failed = false;
  at::parallel_for(0, std::min(threads, count), 1, [&](int64_t thread, int64_t /*end*/) {
    try {
      for (int64_t job = next++; job < count; job = next++) {
        const at::Tensor result = compute(thread, job);
        std::unique_lock lock(mutex);
        moved.wait(lock, [&] { return turn == job || failed; });
        if (failed) return;
        use(job, result);
        ++turn;
        moved.notify_all();
      }
    } catch (...) {
      const std::lock_guard lock(mutex);
      failed = true;
      moved.notify_all();
      throw;
    }
  });
}

}  // namespace gannet::internal
