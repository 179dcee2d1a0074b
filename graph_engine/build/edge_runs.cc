#include <algorithm>
#include <mutex>

#include "base/parallel.h"
#include "graph_engine/build/edge_sort.h"
#include "graph_engine/build/sort.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kShortestSharedRun = uint64_t{1} << 16;
constexpr uint64_t kLongestRun = uint64_t{1} << 24;

size_t StrideFor(const EdgeSort& sort) {
  const RowLog& log = sort.log;
  const size_t stride = StrideOf(log.handles.used(), log.created.used() || log.removed.used(),
                                 log.weights.used() || log.types.used() ||
                                     !log.type_numbers.empty() || sort.rules.merge == Merge::kSum);
  return sort.earlier != nullptr ? std::max(stride, sort.earlier->stride) : stride;
}

// Calls emit(row, place, target) for each edge that the rules make of the rows.
template <class Emit>
EdgeCounts Resolve(const EdgeSort& sort, EdgeSpan rows, const Emit& emit) {
  EdgeCounts counts;
  const std::span<const int64_t> keys = sort.log.keys();
  const KeyIndex& index = sort.nodes.index();
  for (uint64_t row = rows.begin; row < rows.end; ++row) {
    if (const uint64_t ahead = 2 * row + kPrefetchDistance; ahead + 1 < keys.size()) {
      index.PrefetchKey(keys[ahead]);
      index.PrefetchKey(keys[ahead + 1]);
    }
    Rank source = index.Find(keys[2 * row]);
    Rank target = index.Find(keys[2 * row + 1]);
    if (source == kNoRank || target == kNoRank) {
      if (sort.rules.missing_nodes != MissingNodes::kDrop) {
        FailMissingNode(sort.Describe(row), sort.nodes.names(),
                        keys[2 * row + (source == kNoRank ? 0 : 1)]);
      }
      ++counts.dropped_for_nodes;
    } else if (source == target && sort.rules.drop_self_loops) {
      ++counts.dropped_self_loops;
    } else {
      if (sort.rules.reverse) std::swap(source, target);
      emit(row, sort.nodes.PlaceOf(source), target);
      if (sort.rules.undirected && source != target) emit(row, sort.nodes.PlaceOf(target), source);
    }
  }
  return counts;
}

// A plain edge is its own sort key.
EdgeCounts SortPlain(const EdgeSort& sort, EdgeSpan rows, const Pages& room,
                     const ScratchFile& file, EdgeSpan& run) {
  auto* const keys = reinterpret_cast<uint64_t*>(room.data());
  size_t count = 0;
  const EdgeCounts counts = Resolve(sort, rows, [&](uint64_t, Rank place, Rank target) {
    keys[count++] = uint64_t{place} << 32 | target;
  });
  SortKeys(std::span(keys, count));
  file.WriteAt(run.begin * kPlainEdgeBytes, std::as_bytes(std::span(keys, count)));
  run.end = run.begin + count;
  return counts;
}

EdgeCounts SortWide(const EdgeSort& sort, EdgeSpan rows, const Pages& room, const ScratchFile& file,
                    EdgeSpan& run) {
  using Key = hwy::uint128_t;
  const RowLog& log = sort.log;
  auto* const keys = reinterpret_cast<Key*>(room.data());
  Key* end = keys;
  const EdgeCounts counts = Resolve(sort, rows, [&](uint64_t row, Rank place, Rank target) {
    *end++ = {uint64_t{target} << 32 | (row - rows.begin), uint64_t{place} << 16 | log.Type(row)};
  });
  SortKeys(std::span(keys, end));
  const auto edge = [&](const Key& key) {
    const uint64_t row = rows.begin + static_cast<uint32_t>(key.lo);
    return Edge{static_cast<Rank>(key.lo >> 32),
                static_cast<Rank>(key.hi >> 16),
                log.weights[row],
                static_cast<uint16_t>(key.hi),
                log.created[row],
                log.removed[row],
                log.handles[row]};
  };
  for (Key *first = keys, *last = keys; first != end; first = last) {
    while (last != end && last->hi == first->hi && last->lo >> 32 == first->lo >> 32) ++last;
    if (last - first == 1) continue;
    std::sort(first, last, [&](const Key& a, const Key& b) {
      const std::weak_ordering order = sort.BreakTie(edge(a), edge(b));
      return std::is_eq(order) ? a.lo < b.lo : std::is_lt(order);
    });
  }
  EdgeOutput output(file, StrideFor(sort), run.begin);
  for (const Key& key : std::span(keys, end)) output.Put(edge(key));
  output.Flush();
  run.end = output.position();
  return counts;
}

}  // namespace

size_t StrideOf(bool values, bool times, bool weights_or_types) {
  if (values) return sizeof(Edge);
  if (times) return offsetof(Edge, values);
  return weights_or_types ? offsetof(Edge, created) : kPlainEdgeBytes;
}

EdgeRuns MakeRuns(const EdgeSort& sort) {
  EdgeRuns result{.edges = {.stride = StrideFor(sort)}};
  const bool plain = result.edges.stride == kPlainEdgeBytes;
  const uint64_t threads = sort.scratch.threads();
  const uint64_t copies = sort.rules.undirected ? 2 : 1;
  const uint64_t row_bytes = copies * (plain ? sizeof(uint64_t) : sizeof(hwy::uint128_t));
  const uint64_t rows = sort.log.size();
  // As few runs as memory allows, and the same number for each thread.
  const uint64_t fitting =
      std::clamp<uint64_t>(sort.scratch.sort_bytes() / threads / row_bytes, 1, kLongestRun);
  const uint64_t wanted = (rows / (fitting * threads) + 1) * threads;
  const uint64_t length = std::min(fitting, std::max(kShortestSharedRun, rows / wanted + 1));
  result.runs.resize((rows + length - 1) / length);
  result.room = rows * copies;

  const ScratchFile file(sort.scratch);
  std::mutex mutex;
  ParallelFor(std::ssize(result.runs), sort.scratch.threads(), [&](int64_t number) {
    const EdgeSpan piece{number * length, std::min(rows, (number + 1) * length)};
    const Pages room(piece.size() * row_bytes);
    EdgeSpan& run = result.runs[number];
    run.begin = piece.begin * copies;
    const EdgeCounts counts = (plain ? SortPlain : SortWide)(sort, piece, room, file, run);
    const std::lock_guard lock(mutex);
    result.counts += counts;
  });
  result.edges.pages = file.Map(result.room * result.edges.stride);
  return result;
}

}  // namespace gannet::internal
