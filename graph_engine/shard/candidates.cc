#include "graph_engine/shard/candidates.h"

#include <algorithm>
#include <bit>

#include "base/random.h"

namespace gannet::internal {

uint64_t EndOfType(const EdgeTable& table, EdgeRange range, TypeId type) {
  return PartitionPoint(range.begin, range.end,
                        [&](uint64_t edge) { return table.Type(edge) <= type; });
}

Candidates::Candidates(const EdgeTable& table, const Partitioner& partitioner,
                       const EdgeRequest& request)
    : table_(table),
      partitioner_(partitioner),
      request_(request),
      timed_(!request.times.empty() && (table.created.present() || table.removed.present())),
      filtered_(timed_ || !request.types.empty() || !request.excluded.empty()) {
  constexpr size_t kFlagsForAnExclusion = 8;
  if (request.excluded.empty()) return;
  may_exclude_.resize(std::bit_ceil(kFlagsForAnExclusion * request.excluded.size()));
  for (const NodePair& pair : request.excluded) {
    may_exclude_[Mix(pair.source) & (may_exclude_.size() - 1)] = true;
  }
}

std::span<const NodePair> Candidates::ExcludedAt(NodeId node) const {
  if (may_exclude_.empty() || !may_exclude_[Mix(node) & (may_exclude_.size() - 1)]) return {};
  return std::ranges::equal_range(request_.excluded, node, {}, &NodePair::source);
}

void Candidates::Filter(size_t index, EdgeRange row) {
  runs_.clear();
  first_ranks_.clear();
  size_ = 0;
  const std::span<const NodePair> excluded = ExcludedAt(request_.nodes[index]);
  scanned_ = timed_ || !excluded.empty();
  const auto take = [&](EdgeRange range) { scanned_ ? Scan(index, range, excluded) : Add(range); };
  if (request_.types.empty()) take(row);
  for (size_t i = 0; i < request_.types.size() && row.size() > 0; ++i) {
    const uint64_t begin = EndOfType(table_, row, request_.types[i] - 1);
    row.begin = EndOfType(table_, {begin, row.end}, request_.types[i]);
    take({begin, row.begin});
  }
}

void Candidates::Scan(size_t index, EdgeRange range, std::span<const NodePair> excluded) {
  for (uint64_t edge = range.begin; edge < range.end; ++edge) {
    if (timed_ && !IsVisible(table_.Created(edge), table_.Removed(edge), request_.times[index])) {
      continue;
    }
    if (excluded.empty() ||
        !std::ranges::binary_search(excluded, partitioner_.Id(table_.targets[edge]), {},
                                    &NodePair::target)) {
      Add({edge, edge + 1});
    }
  }
}

void Candidates::Add(EdgeRange run) {
  if (run.size() == 0) return;
  if (!runs_.empty() && runs_.back().end == run.begin) {
    runs_.back().end = run.end;
  } else {
    runs_.push_back(run);
    first_ranks_.push_back(size_);
  }
  size_ += run.size();
}

void Candidates::ToEdges(std::span<uint64_t> ranks) const {
  if (runs_.size() == 1) {
    const uint64_t first = runs_[0].begin;
    for (uint64_t& rank : ranks) rank += first;
    return;
  }
  for (uint64_t& rank : ranks) {
    const size_t run = std::ranges::upper_bound(first_ranks_, rank) - first_ranks_.begin() - 1;
    rank += runs_[run].begin - first_ranks_[run];
  }
}

}  // namespace gannet::internal
