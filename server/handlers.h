#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "graph_engine/shard/local_shard.h"
#include "protocol/codec.h"

namespace gannet::internal {

// Turns a request's bytes into a reply's, from local shards. Thread-safe.
class Handlers {
 public:
  // No shards means all.
  Handlers(const std::filesystem::path& folder, const std::vector<int>& shards);

  const GraphInfo& info() const { return manifest_->info; }
  std::vector<int32_t> ShardNumbers() const;

  // Throws Error for a request that is wrong or past a limit, and Cancelled.
  Bytes Answer(Method method, std::span<const std::byte> bytes) const;

 private:
  // Decodes and checks a request, and gives it and its shard to `respond`.
  template <class Request, class Respond>
  Bytes Handle(std::span<const std::byte> bytes, const Respond& respond) const;
  HopsReply Hops(const HopsRequest& request) const;

  std::shared_ptr<const Manifest> manifest_;
  std::map<int, LocalShard> shards_;
};

}  // namespace gannet::internal
