#include "graph_engine/query/engine.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/parallel.h"

namespace gannet::internal {

void Routing::Split(int64_t rows, int shards, int64_t grain, std::span<const int32_t> owners) {
  std::vector<int64_t> starts(shards + 1);
  if (shards == 1) starts[1] = rows;
  for (const int32_t owner : owners) ++starts[owner + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  order_.resize(owners.size());
  std::vector<int64_t> next = starts;
  for (int64_t row = 0; row < std::ssize(owners); ++row) order_[next[owners[row]]++] = row;

  // Shards take turns, so that the first calls keep all servers busy.
  for (int64_t done = 0, before = -1; before != std::ssize(parts_); done += grain) {
    before = std::ssize(parts_);
    for (int shard = 0; shard < shards; ++shard) {
      const int64_t first = starts[shard] + done;
      if (first >= starts[shard + 1]) continue;
      parts_.push_back({shard, first, std::min(grain, starts[shard + 1] - first),
                        shards > 1 ? order_.data() : nullptr});
    }
  }
}

Engine::Engine(std::shared_ptr<const Manifest> manifest, std::vector<std::unique_ptr<Shard>> shards,
               const Limits& limits, std::unique_ptr<const Remote> remote)
    : manifest_(std::move(manifest)),
      shards_(std::make_move_iterator(shards.begin()), std::make_move_iterator(shards.end())),
      limits_(limits),
      remote_(std::move(remote)) {}

Engine::Engine(const Engine& base, SplitLists splits)
    : shards_(base.shards_),
      limits_(base.limits_),
      remote_(base.remote_),
      own_splits_(std::move(splits)) {
  Manifest manifest = base.manifest();
  manifest.content = base.content();
  manifest.info.splits.clear();
  for (const auto& [name, nodes] : own_splits_) manifest.info.splits[name] = std::ssize(nodes);
  manifest_ = std::make_shared<Manifest>(std::move(manifest));
}

const Array<NodeId>* Engine::OwnSplit(std::string_view name) const {
  const auto found = own_splits_.find(name);
  return found == own_splits_.end() ? nullptr : &found->second;
}

Routing Engine::RouteNodes(std::span<const NodeId> nodes, int64_t grain) const {
  const Partitioner partitioner = manifest_->partitioner;
  return {std::ssize(nodes), info().shards, grain,
          [&](int64_t row) { return partitioner.Owner(nodes[row]); }};
}

void Engine::Run(const Routing& routing,
                 const std::function<void(int64_t, const Part&, const Shard&)>& task) const {
  if (remote_) remote_->CheckUsable();
  const std::vector<Part>& parts = routing.parts();
  ParallelFor(std::ssize(parts), limits_.calls, [&](int64_t i) {
    const Shard& owner = shard(parts[i].shard);
    ReadUnchanged(owner, [&] { task(i, parts[i], owner); });
  });
}

}  // namespace gannet::internal
