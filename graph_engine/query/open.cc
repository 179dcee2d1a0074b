#include <memory>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "gannet/graph.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/shard/local_shard.h"

namespace gannet {

using internal::Engine;
using internal::LocalShard;
using internal::Manifest;

Graph Engine::Local(const std::filesystem::path& folder,
                    const std::shared_ptr<const Manifest>& manifest, int threads) {
  // Enough work to pay for waking a thread, with scratch arrays that stay in its cache.
  constexpr int64_t kGrain = 8192;
  std::vector<std::unique_ptr<internal::Shard>> shards(manifest->info.shards);
  for (int shard = 0; shard < manifest->info.shards; ++shard) {
    shards[shard] = std::make_unique<LocalShard>(folder, manifest, shard);
  }
  return Handle(
      std::make_shared<Engine>(manifest, std::move(shards), Limits{threads, threads, kGrain}));
}

Graph Graph::Open(const std::filesystem::path& folder, const OpenOptions& options) {
  internal::RequireInRange("the number of threads", options.threads, 0, 4096);
  return Engine::Local(folder, std::make_shared<const Manifest>(internal::ReadManifest(folder)),
                       options.threads > 0 ? options.threads : internal::AvailableCores());
}

void VerifyGraph(const std::filesystem::path& folder) {
  const auto manifest = std::make_shared<const Manifest>(internal::ReadManifest(folder));
  internal::ParallelFor(manifest->info.shards, internal::AvailableCores(), [&](int64_t shard) {
    LocalShard(folder, manifest, static_cast<int>(shard)).file().CheckEverything();
  });
}

}  // namespace gannet
