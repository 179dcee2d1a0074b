#include "graph_engine/query/edges.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/parallel.h"
#include "base/random.h"
#include "graph_engine/query/numbering.h"
#include "graph_engine/query/page_rank.h"
#include "graph_engine/query/type_names.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet {
namespace internal {
namespace {

void PutEdges(const Part& part, const NeighborRows& mine, const EdgeColumns& columns,
              NeighborRows& all) {
  ForEachColumn(mine, all, columns, [&](const auto& from, auto& to, bool wanted) {
    if (!wanted) return;
    if (part.order == nullptr) {
      std::ranges::copy(from, to.begin() + all.offsets[part.first]);
      return;
    }
    for (int64_t i = 0; i < part.size; ++i) {
      std::copy(from.begin() + mine.offsets[i], from.begin() + mine.offsets[i + 1],
                to.begin() + all.offsets[part.Row(i)]);
    }
  });
}

NeighborRows AskShards(const Engine& engine, const EdgeRequest& shared, const EdgeRows& rows) {
  const Routing routing = engine.RouteNodes(rows.nodes, engine.limits().grain);
  const std::vector<Part>& parts = routing.parts();
  std::vector<NeighborRows> replies(parts.size());
  NeighborRows all;
  all.offsets.resize(rows.nodes.size() + 1);
  all.offsets[0] = 0;
  engine.Run(routing, [&](int64_t index, const Part& part, const Shard& shard) {
    EdgeRequest request = shared;
    request.nodes = part.Take(rows.nodes);
    request.times = part.Take(rows.times);
    request.forks = part.Take(rows.forks);
    if (engine.remote() != nullptr && !shared.excluded.empty()) {
      request.excluded = ExclusionsAt(shared.excluded, request.nodes);
    }
    const Array<int64_t>& offsets = (replies[index] = shard.Edges(request).rows).offsets;
    for (int64_t i = 0; i < part.size; ++i)
      all.offsets[part.Row(i) + 1] = offsets[i + 1] - offsets[i];
  });
  if (parts.size() == 1) return std::move(replies[0]);
  std::partial_sum(all.offsets.begin(), all.offsets.end(), all.offsets.begin());
  if (shared.degrees_only) return all;
  ForEachColumn(all, all, shared.columns, [&](auto& column, auto&, bool wanted) {
    if (wanted) column.resize(all.offsets.back());
  });
  ParallelFor(std::ssize(parts), engine.limits().threads,
              [&](int64_t i) { PutEdges(parts[i], replies[i], shared.columns, all); });
  return all;
}

// Row i of the result is row numbers[i] of `distinct`.
NeighborRows RepeatRows(const NeighborRows& distinct, const EdgeRequest& shared,
                        std::span<const int32_t> numbers) {
  const Array<int64_t>& offsets = distinct.offsets;
  NeighborRows all{.offsets = {0}};
  all.offsets.reserve(numbers.size() + 1);
  for (const int32_t row : numbers) {
    all.offsets.push_back(all.offsets.back() + offsets[row + 1] - offsets[row]);
  }
  if (shared.degrees_only) return all;
  ForEachColumn(distinct, all, shared.columns, [&](const auto& from, auto& to, bool wanted) {
    if (!wanted) return;
    to.resize(all.offsets.back());
    auto next = to.begin();
    for (const int32_t row : numbers) {
      next = std::copy(from.begin() + offsets[row], from.begin() + offsets[row + 1], next);
    }
  });
  return all;
}

}  // namespace

Array<NodePair> ExclusionsAt(std::span<const NodePair> excluded, Array<NodeId> nodes) {
  std::ranges::sort(nodes);
  Array<NodePair> kept;
  for (const NodePair& pair : excluded) {
    if (std::ranges::binary_search(nodes, pair.source)) kept.push_back(pair);
  }
  return kept;
}

EdgeRequest RequestFor(const GraphInfo& info, const EdgeFilter& filter) {
  EdgeRequest request;
  request.types = TypeNumbers(info, Scope::kEdge, filter.types);
  std::ranges::sort(request.types);
  request.types.erase(std::unique(request.types.begin(), request.types.end()), request.types.end());
  request.excluded.assign(filter.excluded.begin(), filter.excluded.end());
  if (!std::ranges::is_sorted(request.excluded)) std::ranges::sort(request.excluded);
  return request;
}

NeighborRows QueryEdges(const Engine& engine, const EdgeRequest& shared, const EdgeRows& rows) {
  CheckPerRow("times", rows.times.size(), rows.nodes.size());
  const std::optional<Repeats> repeats =
      rows.forks.empty() ? FindRepeats(engine, rows.nodes, rows.times) : std::nullopt;
  if (!repeats) return AskShards(engine, shared, rows);
  return RepeatRows(
      AskShards(engine, shared, {repeats->Take(rows.nodes), repeats->Take(rows.times)}), shared,
      repeats->numbers);
}

}  // namespace internal

Array<int64_t> Graph::Degrees(std::span<const NodeId> nodes, const EdgeFilter& filter) const {
  internal::EdgeRequest request = internal::RequestFor(info(), filter);
  request.degrees_only = true;
  Array<int64_t> degrees = QueryEdges(*engine_, request, {nodes, filter.times}).offsets;
  for (size_t i = 0; i < nodes.size(); ++i) degrees[i] = degrees[i + 1] - degrees[i];
  degrees.pop_back();
  return degrees;
}

NeighborRows Graph::Neighbors(std::span<const NodeId> nodes, const EdgeFilter& filter,
                              const EdgeColumns& columns) const {
  return SampleNeighbors(nodes, {.fanout = kAllNeighbors, .filter = filter, .columns = columns});
}

NeighborRows Graph::SampleNeighbors(std::span<const NodeId> nodes,
                                    const SampleOptions& options) const {
  internal::CheckFanout(options.strategy, options.fanout);
  if (options.strategy == Strategy::kPageRank) return internal::PageRank(*engine_, nodes, options);
  internal::EdgeRequest request = internal::RequestFor(info(), options.filter);
  request.strategy = options.strategy;
  request.fanout = options.fanout;
  request.stream = internal::Stream(options.key, internal::Purpose::kNeighbors).state();
  request.columns = options.columns;
  return QueryEdges(*engine_, request, {nodes, options.filter.times});
}

}  // namespace gannet
