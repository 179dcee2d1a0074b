#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gannet/graph_info.h"
#include "graph_engine/schema.h"
#include "graph_engine/store/partitioner.h"

namespace gannet::internal {

// A shard's nodes or edges of one type.
struct TypeTally {
  TypeId type = 0;
  int64_t count = 0;
  double weight = 0;
};

struct ShardEntry {
  uint64_t digest = 0;
  std::array<std::vector<TypeTally>, 2> tallies;  // By Scope, then by ascending type.

  const std::vector<TypeTally>& Tallies(Scope scope) const {
    return tallies[static_cast<int>(scope)];
  }
  int64_t Count(Scope scope) const;
};

// What a pass over all of a graph's content finds. It is the same for any sharding.
struct ContentSummary {
  std::string fingerprint;
  std::optional<bool> symmetric;  // Whether every edge has a reverse of its type, if that is known.
};

// Everything about a graph that is not in its shards. Servers hand its text to their clients.
struct Manifest {
  GraphInfo info;
  Partitioner partitioner;
  std::vector<ShardEntry> shards;
  std::string text;
  // Not every stored graph records these two.
  std::optional<ContentSummary> content;
  std::optional<bool> reversed;  // Whether the edges were turned round when they were stored.
  // How the graph was imported, or empty. It is no part of `text`, so clients never see it.
  std::string import_record;
};

// Uses only what cannot be derived: not `text`, nor the identity and counts in `info`.
std::string EncodeManifest(const Manifest& manifest);
// `origin` names the file or server in errors.
Manifest DecodeManifest(std::string_view text, std::string_view origin);

void WriteManifest(const std::filesystem::path& folder, const Manifest& manifest);
Manifest ReadManifest(const std::filesystem::path& folder);

// Listing 0 is all nodes, and the splits follow in the order of their names. Position p of a
// listing is entry p / shards of shard p % shards.
struct Listing {
  int number;
  int64_t size;
};
Listing FindListing(const GraphInfo& info, std::string_view split);

constexpr uint64_t StripeSize(uint64_t size, uint64_t shard, uint64_t shards) {
  return (size + shards - 1 - shard) / shards;
}

}  // namespace gannet::internal
