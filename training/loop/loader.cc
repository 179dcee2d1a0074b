#include "gannet/loader.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/fail.h"
#include "base/random.h"
#include "graph_engine/store/manifest.h"

namespace gannet::internal {

int64_t SplitSize(const Graph& graph, const std::string& split) {
  return FindListing(graph.info(), split).size;
}

class AnyLoader::State {
 public:
  using Item = std::shared_ptr<void>;

  State(Examples<Item> examples, int rank, int workers, const LoaderOptions& options)
      : examples_(std::move(examples)), rank_(rank), workers_(workers), options_(options) {
    RequireInRange("the number of examples", examples_.count, 0, int64_t{1} << 48);
    RequireInRange("the batch size", options_.batch_size, 0, int64_t{1} << 48);
    RequireInRange("the loader's threads", options_.threads, 0, 256);
    RequireInRange("the loader's most threads", options_.most_threads, 0, 256);
    RequireInRange("the loader's prefetch", options_.prefetch, 1, 1024);
    if (options_.batch_size == 0) options_.batch_size = std::max<int64_t>(1, examples_.count);
    for (int i = 0; i < options_.threads; ++i) AddThread();
  }

  int64_t steps_per_epoch() const {
    return (examples_.count + options_.batch_size - 1) / options_.batch_size;
  }

  Item Get(int64_t step) {
    Require(examples_.count > 0, "the loader has no examples, so it has no step ", step);
    Require(step >= 0, "steps count from 0, got ", step);
    if (threads_.empty()) return Make(step);
    if (step != next_) {
      ahead_.clear();
      const std::lock_guard lock(mutex_);
      waiting_.clear();
    }
    const bool foreseen = !ahead_.empty();
    if (!foreseen) Order(step);
    std::future<Item> result = std::move(ahead_.front());
    ahead_.pop_front();
    next_ = step + 1;
    // A pass in order is not followed by another at once, so nothing is made beyond its end.
    const int64_t left = options_.shuffle ? INT64_MAX : steps_per_epoch() - 1 - Index(step);
    const int64_t wanted = std::min(left, std::ssize(threads_) * options_.prefetch);
    while (std::ssize(ahead_) < wanted) Order(next_ + std::ssize(ahead_));
    const Clock::time_point asked = Clock::now();
    result.wait();
    if (foreseen) {
      Adapt(MillisecondsSince(asked));
    } else {
      window_ = {};
    }
    return result.get();
  }

 private:
  // Some steps in a row. It is longer than the batches in flight, which tend to arrive together.
  struct Window {
    Clock::time_point start = Clock::now();
    int64_t steps = 0;
    double waited_ms = 0;
  };

  void AddThread() {
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }

  void Adapt(double waited_ms) {
    constexpr double kBearableWait = 0.05;
    // Batches that are slow to make are large, so this bounds the memory of those in flight.
    constexpr double kMostMsInFlight = 2000;
    const int64_t threads = std::ssize(threads_);
    window_.waited_ms += waited_ms;
    if (++window_.steps <= threads) return;
    const bool starved = window_.waited_ms > kBearableWait * MillisecondsSince(window_.start);
    const bool room = threads < options_.most_threads &&
                      static_cast<double>(threads + 1) * making_ms_ < kMostMsInFlight;
    if (starved && room) AddThread();
    window_ = {};
  }

  int64_t Index(int64_t step) const { return step % steps_per_epoch(); }

  // The positions of worker `rank` of `workers`.
  Array<int64_t> Share(int64_t step, int rank, int workers) const {
    const bool shuffled = options_.shuffle && steps_per_epoch() > 1;
    const Stream stream({options_.seed, static_cast<uint64_t>(step / steps_per_epoch())},
                        Purpose::kShuffle);
    int64_t index = Index(step);
    if (shuffled && examples_.consecutive) {
      index = static_cast<int64_t>(Permutation(stream, steps_per_epoch())[index]);
    }
    const int64_t first = index * options_.batch_size;
    const int64_t size = std::min(options_.batch_size, examples_.count - first);
    const int64_t begin = size * rank / workers;
    Array<int64_t> positions(size * (rank + 1) / workers - begin);
    std::iota(positions.begin(), positions.end(), first + begin);
    if (shuffled && !examples_.consecutive) {
      const Permutation order(stream, examples_.count);
      for (int64_t& position : positions) position = static_cast<int64_t>(order[position]);
    }
    return positions;
  }

  Item Make(int64_t step) const {
    const Array<int64_t> positions = Share(step, rank_, workers_);
    const RandomKey key{options_.seed, options_.shuffle ? static_cast<uint64_t>(step) + 1 : 0};
    if (!examples_.step_query) return examples_.query(positions, key);
    return examples_.step_query(positions, Share(step, 0, 1), key);
  }

  void Order(int64_t step) {
    std::packaged_task<Item()> task([this, step] { return Make(step); });
    ahead_.push_back(task.get_future());
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(task));
    ordered_.notify_one();
  }

  void Work(const std::stop_token& stop) {
    while (true) {
      std::unique_lock lock(mutex_);
      ordered_.wait(lock, stop, [&] { return !waiting_.empty(); });
      if (stop.stop_requested()) return;
      std::packaged_task<Item()> task = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      const Clock::time_point start = Clock::now();
      task();
      making_ms_ = MillisecondsSince(start);
    }
  }

  Examples<Item> examples_;
  int rank_;
  int workers_;
  LoaderOptions options_;

  // The caller's alone: the batches from step `next_` on.
  int64_t next_ = 0;
  std::deque<std::future<Item>> ahead_;
  Window window_;

  std::atomic<double> making_ms_ = 0;  // Of the last batch.
  std::mutex mutex_;
  std::condition_variable_any ordered_;
  std::deque<std::packaged_task<Item()>> waiting_;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

AnyLoader::AnyLoader(Examples<std::shared_ptr<void>> examples, int rank, int workers,
                     const LoaderOptions& options)
    : state_(std::make_unique<State>(std::move(examples), rank, workers, options)) {}
AnyLoader::AnyLoader(AnyLoader&& other) noexcept = default;
AnyLoader& AnyLoader::operator=(AnyLoader&& other) noexcept = default;
AnyLoader::~AnyLoader() = default;

int64_t AnyLoader::steps_per_epoch() const { return state_->steps_per_epoch(); }
std::shared_ptr<void> AnyLoader::Get(int64_t step) { return state_->Get(step); }

}  // namespace gannet::internal
