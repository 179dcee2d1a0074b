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
};

namespace internal {
int64_t SplitSize(const Graph& graph, const std::string& split);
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
  Loader(Examples<Item> examples, const Workers& workers, const LoaderOptions& options = {})
      : any_({examples.count,
              [query = std::move(examples.query)](auto positions, const RandomKey& key) {
                return std::make_shared<Item>(query(positions, key));
              }},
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
