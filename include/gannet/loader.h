#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "gannet/graph.h"
#include "gannet/workers.h"

namespace gannet {

// Things to learn from, such as nodes or pairs of nodes, numbered from 0 to `count`.
template <class Item>
struct Examples {
  int64_t count = 0;
  // Makes a batch of some of them, or of none. It is called on background threads, and should take
  // all its randomness from the key, which is the same for every worker's share of a step.
  std::function<Item(std::span<const int64_t> positions, const RandomKey& key)> query;
  // Where they come from. Fit and Evaluate refuse workers, and Fit a checkpoint, of other content.
  // NOLINTNEXTLINE(readability-redundant-member-init): lets callers leave it out under -Wextra.
  std::optional<Graph> graph = {};
  // In place of `query`, for a batch that depends on its whole step, as when the step's edges are
  // hidden. `step` has the positions of all workers.
  std::function<Item(std::span<const int64_t> positions, std::span<const int64_t> step,
                     const RandomKey& key)>
      step_query = {};  // NOLINT(readability-redundant-member-init)
  // A step takes examples that follow one another, as in time, and only the steps are shuffled.
  bool consecutive = false;
};

namespace internal {

int64_t SplitSize(const Graph& graph, const std::string& split);

// The same examples in batches of another type. `wrap` takes a batch's positions, and a function
// that makes the batch.
template <class Wrapped, class Item, class Wrap>
Examples<Wrapped> WrapBatches(const Examples<Item>& examples, Wrap wrap) {
  Examples<Wrapped> wrapped{
      .count = examples.count, .graph = examples.graph, .consecutive = examples.consecutive};
  if (examples.step_query) {
    wrapped.step_query = [wrap, query = examples.step_query](auto positions, auto step,
                                                             const RandomKey& key) {
      return wrap(positions, [&] { return query(positions, step, key); });
    };
  } else {
    wrapped.query = [wrap, query = examples.query](auto positions, const RandomKey& key) {
      return wrap(positions, [&] { return query(positions, key); });
    };
  }
  return wrapped;
}

}  // namespace internal

// The nodes of a split, for a query that takes (std::span<const NodeId>, const RandomKey&). They
// are looked up batch by batch, so the split may be of any size.
template <class Query>
auto NodeExamples(const Graph& graph, const std::string& split, const Query& query) {
  using Item = std::invoke_result_t<const Query&, std::span<const NodeId>, const RandomKey&>;
  return Examples<Item>{internal::SplitSize(graph, split),
                        [=](std::span<const int64_t> positions, const RandomKey& key) {
                          return query(graph.NodesAt(split, positions), key);
                        },
                        graph};
}

struct LoaderOptions {
  int64_t batch_size = 0;  // Of all workers together. 0: every example at once.
  uint64_t seed = 0;
  // Each epoch has its own order, and step s the key {seed, s + 1}. Otherwise, as for evaluation,
  // the examples come in order and the key is always {seed, 0}.
  bool shuffle = true;
  int threads = 1;   // That call the query. 0: Get calls it.
  int prefetch = 1;  // Batches made ahead by each thread, which bounds the memory.
  // While the caller waits for batches, as with distant servers, threads are added up to this many.
  int most_threads = 0;
};

namespace internal {

// A Loader of any type, for worker `rank` of `workers`.
class AnyLoader {
 public:
  AnyLoader(Examples<std::shared_ptr<void>> examples, int rank, int workers,
            const LoaderOptions& options);
  AnyLoader(AnyLoader&& other) noexcept;
  AnyLoader& operator=(AnyLoader&& other) noexcept;
  ~AnyLoader();

  int64_t steps_per_epoch() const;
  std::shared_ptr<void> Get(int64_t step);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace internal

// Gives a worker its share of each step's batch. The batch of a step depends on the options and the
// step alone, so any number of workers see the same examples together, each once an epoch. Shares
// differ in size by one at most, and may be empty. For one thread at a time.
template <class Item>
class Loader {
 public:
  Loader(const Examples<Item>& examples, const Workers& workers, const LoaderOptions& options = {})
      : any_(internal::WrapBatches<std::shared_ptr<void>>(
                 examples, [](auto, const auto& make) { return std::make_shared<Item>(make()); }),
             workers.rank(), workers.size(), options) {}

  // The same on every worker.
  int64_t steps_per_epoch() const { return any_.steps_per_epoch(); }

  // Steps count from 0, across epochs. The following ones are made meanwhile, so ask in order for
  // speed. What the query threw for this step is thrown here.
  Item Get(int64_t step) { return std::move(*std::static_pointer_cast<Item>(any_.Get(step))); }

  // for (const Item& batch : loader.Epoch(0)) ...
  auto Epoch(int64_t epoch) {
    return std::views::iota(epoch * steps_per_epoch(), (epoch + 1) * steps_per_epoch()) |
           std::views::transform([this](int64_t step) { return Get(step); });
  }

 private:
  internal::AnyLoader any_;
};

}  // namespace gannet
