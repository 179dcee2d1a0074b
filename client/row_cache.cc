#include "client/row_cache.h"

#include <algorithm>

#include "base/random.h"
#include "graph_engine/query/engine.h"

namespace gannet::internal {
namespace {

constexpr size_t kLargestSegment = size_t{1} << 20;
constexpr size_t kFewestSegments = 8;
// What a row takes in the table, in its segment's list and among the misses, at their emptiest.
constexpr size_t kRowOverhead = 128;
// Misses are forgotten once there is one for this many bits, so few rows get in by a collision.
constexpr size_t kBitsForAMiss = 8;

}  // namespace

RowCache::RowCache(const GraphInfo& info, int64_t bytes)
    : info_(info),
      segment_bytes_(std::clamp<size_t>(bytes / kFewestSegments, 1, kLargestSegment)),
      most_segments_(bytes / segment_bytes_) {}

Array<int64_t> RowCache::Find(const FeatureRequest& request, FeatureReply& reply) {
  const size_t rows = request.nodes.size();
  reply.features.assign(request.features.size(), Array<ValueView>(rows, ValueView{}));
  Array<uint8_t> lacking(rows, 0);
  const std::lock_guard lock(mutex_);
  ++readers_;
  for (size_t f = 0; f < request.features.size(); ++f) {
    const int32_t feature = request.features[f];
    const int64_t value_bytes = ValueBytes(FeatureAt(info_, Scope::kNode, feature));
    for (size_t row = 0; row < rows; ++row) {
      if (row + kPrefetchDistance < rows) {
        entries_.prefetch(Key(request.nodes[row + kPrefetchDistance], feature));
      }
      const auto found = entries_.find(Key(request.nodes[row], feature));
      if (found == entries_.end()) {
        lacking[row] = 1;
        continue;
      }
      Entry& entry = found->second;
      entry.read = true;
      const std::shared_ptr<Segment>& segment = segments_[entry.segment - first_segment_];
      if (std::exchange(segment->last_reader, readers_) != readers_)
        reply.owners.push_back(segment);
      const std::byte* values = segment->memory.get() + entry.offset;
      reply.features[f][row] = {values, values + entry.count * value_bytes, entry.count};
    }
  }
  Array<int64_t> missing;
  for (int64_t row = 0; row < std::ssize(lacking); ++row) {
    if (lacking[row] != 0) missing.push_back(row);
  }
  stats_.hits += std::ssize(lacking) - std::ssize(missing);
  stats_.misses += std::ssize(missing);
  return missing;
}

void RowCache::Add(const FeatureRequest& request, const FeatureReply& reply) {
  const std::lock_guard lock(mutex_);
  for (size_t f = 0; f < request.features.size(); ++f) {
    const FeatureInfo& feature = FeatureAt(info_, Scope::kNode, request.features[f]);
    const int64_t value_bytes = ValueBytes(feature);
    const int64_t index_bytes = IndexBytes(feature);
    for (size_t row = 0; row < request.nodes.size(); ++row) {
      const Key key(request.nodes[row], request.features[f]);
      const ValueView& view = reply.features[f][row];
      const size_t size = view.count * (value_bytes + index_bytes);
      if (size + kRowOverhead > segment_bytes_ || !Admits(key) || entries_.contains(key)) continue;
      MakeRoom(size);
      Entry entry{.size = static_cast<uint32_t>(size), .count = static_cast<uint32_t>(view.count)};
      std::byte* indices = std::copy_n(view.values, view.count * value_bytes, Place(key, entry));
      std::copy_n(view.indices, view.count * index_bytes, indices);
      entries_.emplace(key, entry);
    }
  }
}

bool RowCache::Admits(const Key& key) {
  if (missed_.empty()) return true;
  auto bit = missed_[ScaleBits(Mix(Mix(key.first) + key.second), missed_.size())];
  if (bit) return true;
  bit = true;
  if (++misses_noted_ * kBitsForAMiss >= missed_.size()) {
    missed_.assign(kBitsForAMiss * (entries_.size() + 1), false);
    misses_noted_ = 0;
  }
  return false;
}

void RowCache::MakeRoom(size_t size) {
  const auto fits = [&](const Segment& last) {
    return last.used + size + (last.keys.size() + 1) * kRowOverhead <= segment_bytes_;
  };
  // A row that moves counts as unread again, so this ends within one round.
  while (segments_.empty() || !fits(*segments_.back())) {
    segments_.push_back(std::make_shared<Segment>(
        Segment{std::make_unique_for_overwrite<std::byte[]>(segment_bytes_)}));
    if (segments_.size() <= most_segments_) continue;
    if (missed_.empty()) missed_.resize(kBitsForAMiss * (entries_.size() + 1));
    const std::shared_ptr<Segment> oldest = std::move(segments_.front());
    segments_.pop_front();
    ++first_segment_;
    for (const Key& key : oldest->keys) {
      const auto found = entries_.find(key);
      if (found == entries_.end()) continue;  // Memory ran out as it was added.
      Entry& entry = found->second;
      if (std::exchange(entry.read, false)) {
        const std::byte* row = oldest->memory.get() + entry.offset;
        std::copy_n(row, entry.size, Place(key, entry));
      } else {
        entries_.erase(found);
      }
    }
  }
}

std::byte* RowCache::Place(const Key& key, Entry& entry) {
  Segment& last = *segments_.back();
  last.keys.push_back(key);
  entry.segment = first_segment_ + static_cast<uint32_t>(segments_.size() - 1);
  entry.offset = static_cast<uint32_t>(std::exchange(last.used, last.used + entry.size));
  return last.memory.get() + entry.offset;
}

CacheStats RowCache::stats() const {
  const std::lock_guard lock(mutex_);
  return {stats_.hits, stats_.misses, static_cast<int64_t>(segments_.size() * segment_bytes_)};
}

FeatureReply CachedShard::Features(const FeatureRequest& request) const {
  const auto not_cached = [&](int32_t feature) {
    if (feature == kDigestFeature) return true;  // It is read once.
    return !request.times.empty() && FeatureAt(info_, Scope::kNode, feature).temporal;
  };
  if (request.scope != Scope::kNode || request.features.empty() ||
      std::ranges::any_of(request.features, not_cached)) {
    return shard_->Features(request);
  }
  FeatureReply reply;
  const Array<int64_t> missing = cache_.Find(request, reply);
  if (missing.empty()) return reply;
  const Part part{.size = std::ssize(missing), .order = missing.data()};
  const FeatureRequest rest{.nodes = part.Take<NodeId>(request.nodes),
                            .features = request.features};
  const FeatureReply fetched = shard_->Features(rest);
  cache_.Add(rest, fetched);
  for (size_t i = 0; i < reply.features.size(); ++i) {
    part.Put(fetched.features[i], reply.features[i]);
  }
  reply.owners.insert(reply.owners.end(), fetched.owners.begin(), fetched.owners.end());
  return reply;
}

}  // namespace gannet::internal
