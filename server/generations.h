#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/clock.h"
#include "graph_engine/shard/local_shard.h"

namespace gannet::internal {

// The shards that a server holds of one stored graph.
struct Generation {
  // No shards means all.
  Generation(const std::filesystem::path& folder, const std::vector<int>& numbers);

  const GraphInfo& info() const { return manifest->info; }
  std::vector<int32_t> ShardNumbers() const;

  std::shared_ptr<const Manifest> manifest;
  std::map<int, LocalShard> shards;
};

// The graph that a server offers, and the earlier ones that its clients may still use. One that is
// dropped stays open until its last call has ended. Thread-safe.
class Generations {
 public:
  using Handle = std::shared_ptr<const Generation>;

  // An earlier generation is dropped once it has had no call for `keep`.
  Generations(const std::filesystem::path& folder, const std::vector<int>& shards,
              std::chrono::seconds keep);

  // Offers the graph in the folder from now on. If that throws, nothing has changed.
  Handle Open(const std::filesystem::path& folder);

  // The newest first.
  std::vector<Handle> All();
  // Throws kFailedPrecondition if there is none with this identity.
  Handle Find(const std::string& identity);

 private:
  struct Entry {
    Handle generation;
    Clock::time_point used;
  };

  // With the mutex held.
  void DropUnused();

  std::vector<int> shards_;
  std::chrono::seconds keep_;
  std::mutex mutex_;
  std::vector<Entry> entries_;  // The newest first.
};

}  // namespace gannet::internal
