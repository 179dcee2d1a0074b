#include "server/generations.h"

#include <algorithm>

#include "base/fail.h"

namespace gannet::internal {
namespace {

// Each keeps its files on the disk, and adds its manifest to every handshake.
constexpr size_t kMostGenerations = 8;

}  // namespace

Generation::Generation(const std::filesystem::path& folder, const std::vector<int>& numbers)
    : manifest(std::make_shared<const Manifest>(ReadManifest(folder))) {
  const int count = info().shards;
  for (const int shard : numbers) RequireInRange("a shard of this graph", shard, 0, count - 1);
  for (int shard = 0; shard < count; ++shard) {
    if (numbers.empty() || std::ranges::count(numbers, shard) > 0) {
      shards.try_emplace(shard, folder, manifest, shard);
    }
  }
}

std::vector<int32_t> Generation::ShardNumbers() const {
  std::vector<int32_t> numbers;
  numbers.reserve(shards.size());
  for (const auto& [number, shard] : shards) numbers.push_back(number);
  return numbers;
}

Generations::Generations(const std::filesystem::path& folder, const std::vector<int>& shards,
                         std::chrono::seconds keep)
    : shards_(shards), keep_(keep) {
  RequireInRange("the seconds to keep an earlier graph for", keep.count(), 0, INT32_MAX);
  Open(folder);
}

Generations::Handle Generations::Open(const std::filesystem::path& folder) {
  const auto newest = std::make_shared<const Generation>(folder, shards_);
  const std::lock_guard lock(mutex_);
  // A client that has just shaken hands has made no call yet.
  if (!entries_.empty()) entries_[0].used = Clock::now();
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.generation->info().identity == newest->info().identity;
  });
  if (entries_.size() == kMostGenerations) {
    entries_.erase(std::ranges::min_element(entries_, {}, &Entry::used));
  }
  entries_.insert(entries_.begin(), {newest, Clock::now()});
  DropUnused();
  return newest;
}

void Generations::DropUnused() {
  const Clock::time_point now = Clock::now();
  entries_[0].used = now;
  std::erase_if(entries_, [&](const Entry& entry) { return now - entry.used > keep_; });
}

std::vector<Generations::Handle> Generations::All() {
  const std::lock_guard lock(mutex_);
  DropUnused();
  std::vector<Handle> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) all.push_back(entry.generation);
  return all;
}

Generations::Handle Generations::Find(const std::string& identity) {
  const std::lock_guard lock(mutex_);
  DropUnused();
  for (Entry& entry : entries_) {
    if (entry.generation->info().identity != identity) continue;
    entry.used = Clock::now();
    return entry.generation;
  }
  Fail(ErrorCode::kFailedPrecondition, "the server now holds a different graph (",
       entries_[0].generation->info().identity,
       ") than the one asked for; connect again, or serve the earlier graph to go on with that");
}

}  // namespace gannet::internal
