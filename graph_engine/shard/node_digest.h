#pragma once

#include <cstdint>
#include <span>

#include "graph_engine/shard/local_shard.h"

namespace gannet::internal {

// Adds a feature to the reply, with the NodeDigest of each of the shard's rows.
void AddDigests(const LocalShard& shard, std::span<const uint64_t> rows, FeatureReply& reply);

}  // namespace gannet::internal
