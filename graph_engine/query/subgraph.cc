#include "gannet/subgraph.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "graph_engine/query/blocks.h"
#include "graph_engine/query/type_names.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet {
namespace {

using internal::Hop;

// The vertices' numbers by ascending node. A radix sort, over the bits in which the nodes differ.
Array<int32_t> SortedOrder(const Array<NodeId>& nodes) {
  constexpr int kDigitBits = 11;
  Array<int32_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  if (nodes.empty()) return order;
  const auto [lowest, highest] = std::ranges::minmax(nodes);
  const auto key = [base = static_cast<uint64_t>(lowest)](uint64_t node) { return node - base; };
  Array<int32_t> sorted(nodes.size());
  for (int shift = 0; shift < static_cast<int>(std::bit_width(key(highest))); shift += kDigitBits) {
    const auto digit = [&](NodeId node) { return (key(node) >> shift) % (1 << kDigitBits); };
    std::array<int32_t, 1 << kDigitBits> next{};
    for (const NodeId node : nodes) ++next[digit(node)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    for (const int32_t vertex : order) sorted[next[digit(nodes[vertex])]++] = vertex;
    order.swap(sorted);
  }
  return order;
}

// The targets of each vertex that was expanded, which are the first ones, as ascending positions.
std::vector<std::span<int32_t>> SortedRows(std::vector<Hop>& hops,
                                           const Array<int32_t>& positions) {
  std::vector<std::span<int32_t>> rows;
  for (Hop& hop : hops) {
    for (int32_t& column : hop.columns) column = positions[column];
    for (int64_t i = 0; i < hop.rows.rows(); ++i) {
      const std::span<int32_t> row = rows.emplace_back(
          hop.columns.begin() + hop.rows.offsets[i], hop.columns.begin() + hop.rows.offsets[i + 1]);
      if (!std::ranges::is_sorted(row)) std::ranges::sort(row);  // Where it has several types.
    }
  }
  return rows;
}

// Sources are visited in order, so the reverses and the loop arrive in each node's row sorted. They
// go behind the place of its own edges, which are then merged with them.
Array<LocalEdge> SortedEdges(const std::vector<std::span<int32_t>>& rows,
                             const Array<int32_t>& order, const Array<int32_t>& positions,
                             const SubGraphOptions& options) {
  Array<int64_t> next(order.size() + 1, options.self_loops ? 1 : 0);
  next[0] = 0;
  for (size_t vertex = 0; vertex < rows.size(); ++vertex) {
    next[positions[vertex] + 1] += std::ssize(rows[vertex]);
    if (!options.reverse_edges) continue;
    for (const int32_t target : rows[vertex]) ++next[target + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  Array<LocalEdge> edges(next.back());
  Array<int64_t> starts(rows.size());
  for (size_t vertex = 0; vertex < rows.size(); ++vertex) {
    starts[vertex] = next[positions[vertex]];
    next[positions[vertex]] += std::ssize(rows[vertex]);
  }
  for (int32_t source = 0; source < std::ssize(order); ++source) {
    if (options.self_loops) edges[next[source]++] = {source, source};
    if (!options.reverse_edges || order[source] >= std::ssize(rows)) continue;
    for (const int32_t target : rows[order[source]]) edges[next[target]++] = {target, source};
  }
  for (size_t vertex = 0; vertex < rows.size(); ++vertex) {
    const int32_t source = positions[vertex];
    int64_t out = starts[vertex];
    int64_t other = out + std::ssize(rows[vertex]);
    for (const int32_t target : rows[vertex]) {
      while (other < next[source] && edges[other].target < target) edges[out++] = edges[other++];
      edges[out++] = {source, target};
    }
  }
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

}  // namespace

SubGraphResult SubGraph(const Graph& graph, std::span<const NodeId> seeds,
                        const SubGraphOptions& options) {
  internal::RequireInRange("the number of hops", options.hops, 1, internal::kMaxHops);
  internal::HopsReply found = internal::ExpandHops(
      graph, {.seeds = {seeds.begin(), seeds.end()},
              .fanouts = Array<int64_t>(options.hops, kAllNeighbors),
              .types = TypeNumbers(graph.info(), internal::Scope::kEdge, options.edge_types),
              .new_rows_only = true});
  const Array<int32_t> order = SortedOrder(found.nodes);
  SubGraphResult result{.nodes = Array<NodeId>(order.size()),
                        .seed_positions = std::move(found.seed_positions)};
  Array<int32_t> positions(order.size());
  for (int32_t position = 0; position < std::ssize(order); ++position) {
    result.nodes[position] = found.nodes[order[position]];
    positions[order[position]] = position;
  }
  for (int32_t& seed : result.seed_positions) seed = positions[seed];
  result.edges = SortedEdges(SortedRows(found.hops, positions), order, positions, options);
  return result;
}

}  // namespace gannet
