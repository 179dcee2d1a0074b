#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gannet/graph.h"
#include "graph_engine/query/blocks.h"
#include "graph_engine/shard/shard.h"
#include "graph_engine/store/manifest.h"

namespace gannet::internal {

// The rows of a request that go to one shard in one call.
struct Part {
  int shard;
  int64_t first;
  int64_t size;
  const int64_t* order;  // Null when the rows follow each other in the request.

  int64_t Row(int64_t i) const { return order != nullptr ? order[first + i] : first + i; }

  // This part's share of a value for each row. Empty stays empty.
  template <class T>
  Array<T> Take(std::span<const T> values) const {
    Array<T> taken(values.empty() ? 0 : size);
    for (int64_t i = 0; i < std::ssize(taken); ++i) taken[i] = values[Row(i)];
    return taken;
  }

  // The reverse of Take.
  template <class T>
  void Put(const Array<T>& mine, Array<T>& values) const {
    for (int64_t i = 0; i < std::ssize(mine); ++i) values[Row(i)] = mine[i];
  }
};

// A request's rows, grouped by shard and cut into parts of at most `grain` rows.
class Routing {
 public:
  template <class Owner>
  Routing(int64_t rows, int shards, int64_t grain, const Owner& owner) {
    Array<int32_t> owners(shards > 1 ? rows : 0);
    for (int64_t row = 0; row < std::ssize(owners); ++row) owners[row] = owner(row);
    Split(rows, shards, grain, owners);
  }
  Routing(const Routing&) = delete;
  Routing& operator=(const Routing&) = delete;

  const std::vector<Part>& parts() const { return parts_; }

 private:
  void Split(int64_t rows, int shards, int64_t grain, std::span<const int32_t> owners);

  Array<int64_t> order_;
  std::vector<Part> parts_;
};

// What servers add to their shards.
class Remote {
 public:
  virtual ~Remote() = default;

  // Throws where a call could hang, which is in a forked process.
  virtual void CheckUsable() const = 0;
  // All hops in one round trip, or nothing where they must be asked one by one.
  virtual std::optional<HopsReply> Hops(const HopsRequest& request) const = 0;
  virtual CacheStats cache_stats() const = 0;
};

// The nodes of each split, ascending.
using SplitLists = std::map<std::string, Array<NodeId>, std::less<>>;

// What a Graph is a handle to: a manifest, a Shard for each shard, and how to spread work on them.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  struct Limits {
    int threads;    // For work in this process.
    int calls;      // To shards, at once.
    int64_t grain;  // Rows in a call.
  };

  Engine(std::shared_ptr<const Manifest> manifest, std::vector<std::unique_ptr<Shard>> shards,
         const Limits& limits, std::unique_ptr<const Remote> remote = nullptr);

  // The shards of `base`, with other splits. Its fingerprint stays that of the stored content.
  Engine(const Engine& base, SplitLists splits);

  // On the shard files in `folder`.
  static Graph Local(const std::filesystem::path& folder,
                     const std::shared_ptr<const Manifest>& manifest, int threads);
  static const Engine& Of(const Graph& graph) { return *graph.engine_; }
  static Graph Handle(std::shared_ptr<const Engine> engine) { return Graph(std::move(engine)); }

  const Manifest& manifest() const { return *manifest_; }
  const GraphInfo& info() const { return manifest_->info; }
  const Limits& limits() const { return limits_; }
  const Shard& shard(int number) const { return *shards_[number]; }
  // Null for a split that the shards list.
  const Array<NodeId>* OwnSplit(std::string_view name) const;
  const Remote* remote() const { return remote_.get(); }  // Null for local files.
  // From the manifest, or else computed at the first call.
  const ContentSummary& content() const;

  Routing RouteNodes(std::span<const NodeId> nodes, int64_t grain) const;

  // Calls task(index of the part, part, its shard) for all parts, concurrently.
  void Run(const Routing& routing,
           const std::function<void(int64_t, const Part&, const Shard&)>& task) const;

 private:
  std::shared_ptr<const Manifest> manifest_;
  std::vector<std::shared_ptr<const Shard>> shards_;
  Limits limits_;
  std::shared_ptr<const Remote> remote_;
  SplitLists own_splits_;
  mutable std::mutex content_mutex_;
  mutable std::optional<ContentSummary> content_;
};

}  // namespace gannet::internal
