#include "graph_engine/query/blocks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/parallel.h"
#include "gannet/blocks.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/feature_writer.h"
#include "graph_engine/query/numbering.h"
#include "graph_engine/query/type_names.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet {
namespace internal {
namespace {

// A row's value, once for each of its edges. Empty stays empty.
template <class T>
Array<T> PerEdge(std::span<const T> per_row, const NeighborRows& rows) {
  Array<T> values(per_row.empty() ? 0 : rows.offsets.back());
  for (int64_t row = 0; row < std::min(rows.rows(), std::ssize(per_row)); ++row) {
    std::fill(values.begin() + rows.offsets[row], values.begin() + rows.offsets[row + 1],
              per_row[row]);
  }
  return values;
}

std::vector<Array<float>> EdgeFeatures(const Graph& graph, const std::vector<FeatureKey>& features,
                                       const HopsReply& found, const NeighborRows& rows) {
  const Array<NodeId> sources = PerEdge<NodeId>(found.nodes, rows);
  Array<EdgeId> edges(sources.size());
  for (size_t i = 0; i < edges.size(); ++i) edges[i] = {sources[i], rows.positions[i]};
  std::vector<Array<float>> values(features.size());
  std::vector<FeatureRead> reads;
  for (size_t i = 0; i < features.size(); ++i) {
    values[i].resize(DenseElements(std::ssize(edges), graph.EdgeFeatureInfo(features[i])));
    reads.push_back({features[i], values[i]});
  }
  graph.ReadEdgeFeatures(edges, reads, PerEdge<Time>(found.times, rows));
  return values;
}

// Numbers the targets of `piece`, and puts the rest of its rows after the hop's.
void AppendPiece(NeighborRows piece, std::span<const Time> times, const EdgeColumns& columns,
                 Numbering& vertices, Hop& hop) {
  vertices.Append(std::exchange(piece.targets, {}), PerEdge(times, piece), hop.columns);
  const int64_t before = hop.rows.offsets.back();
  for (const int64_t end : std::span(piece.offsets).subspan(1)) {
    hop.rows.offsets.push_back(before + end);
  }
  ForEachColumn(piece, hop.rows, columns, [](const auto& from, auto& to, bool /*wanted*/) {
    to.insert(to.end(), from.begin(), from.end());
  });
}

// Samples for the vertices from `first` on. Numbering is serial, so local rows are taken in pieces,
// and one is numbered while others are sampled.
Hop Expand(const Graph& graph, const SampleOptions& sample, size_t first, Numbering& vertices) {
  // These are copies, since numbering moves the originals.
  const auto from_first = [&](const auto& all) {
    const auto rest = std::span(all).subspan(std::min(first, all.size()));
    return Array<int64_t>(rest.begin(), rest.end());
  };
  const Array<NodeId> nodes = from_first(vertices.nodes);
  const Array<Time> times = from_first(vertices.times);
  const Engine& engine = Engine::Of(graph);
  const bool whole = engine.remote() != nullptr || sample.strategy == Strategy::kPageRank;
  const size_t grain = whole ? nodes.size() + 1 : engine.limits().grain;
  const auto piece_of = [&](std::span<const int64_t> all, size_t piece) {
    return all.empty() ? all
                       : all.subspan(piece * grain, std::min(grain, all.size() - piece * grain));
  };

  constexpr size_t kMostExpected = size_t{1} << 20;  // A guess must not cost much memory.
  const size_t expected =
      std::min(kMostExpected, nodes.size() * std::clamp<int64_t>(sample.fanout, 0, kLikelyFanout));
  vertices.Expect(expected);
  Hop hop{.rows = {.offsets = {0}}};
  hop.rows.offsets.reserve(nodes.size() + 1);
  hop.columns.reserve(expected);
  std::vector<NeighborRows> pieces(std::max<size_t>(1, (nodes.size() + grain - 1) / grain));
  ParallelInOrder(
      std::ssize(pieces), engine.limits().threads,
      [&](int64_t i) {
        SampleOptions mine = sample;
        mine.filter.times = piece_of(times, i);
        pieces[i] = graph.SampleNeighbors(piece_of(nodes, i), mine);
      },
      [&](int64_t i) {
        AppendPiece(std::move(pieces[i]), piece_of(times, i), sample.columns, vertices, hop);
      });
  hop.vertices = std::ssize(vertices.nodes);
  return hop;
}

HopsReply ExpandHopByHop(const Graph& graph, const HopsRequest& request) {
  Numbering vertices(Engine::Of(graph).manifest());
  HopsReply reply{.seed_positions = vertices.Add(request.seeds, request.times)};
  SampleOptions sample{
      .strategy = request.strategy,
      .key = request.key,
      .filter = {{request.types.begin(), request.types.end()}, {}, request.excluded},
      .columns = request.columns,
      .page_rank = request.page_rank};
  size_t first = 0;
  for (const int64_t fanout : request.fanouts) {
    const size_t known = vertices.nodes.size();
    sample.fanout = fanout;
    reply.hops.push_back(Expand(graph, sample, first, vertices));
    if (request.new_rows_only) first = known;
    ++sample.key.layer;
  }
  reply.nodes = std::move(vertices.nodes);
  reply.times = std::move(vertices.times);
  sample.filter.times = reply.times;
  if (request.degrees) reply.degrees = graph.Degrees(reply.nodes, sample.filter);
  return reply;
}

}  // namespace

HopsReply ExpandHops(const Graph& graph, const HopsRequest& request) {
  RequireInRange("the number of fanouts", std::ssize(request.fanouts), 1, kMaxHops);
  for (const int64_t fanout : request.fanouts) CheckFanout(request.strategy, fanout);
  CheckPerRow("times", request.times.size(), request.seeds.size());
  const Remote* remote = Engine::Of(graph).remote();
  if (remote != nullptr && request.strategy != Strategy::kPageRank) {
    if (std::optional<HopsReply> reply = remote->Hops(request)) return *std::move(reply);
  }
  return ExpandHopByHop(graph, request);
}

}  // namespace internal

Blocks SampleBlocks(const Graph& graph, std::span<const NodeId> seeds,
                    const BlockOptions& options) {
  const EdgeFilter& filter = options.filter;
  const EdgeColumns wanted{
      .weights = options.edge_weights, .types = options.edge_types, .times = options.edge_times};
  EdgeColumns fetched = wanted;
  fetched.positions = options.edge_positions || !options.edge_features.empty();
  internal::HopsReply found = internal::ExpandHops(
      graph, {.seeds = {seeds.begin(), seeds.end()},
              .times = {filter.times.begin(), filter.times.end()},
              .fanouts = {options.fanouts.begin(), options.fanouts.end()},
              .types = TypeNumbers(graph.info(), internal::Scope::kEdge, filter.types),
              .excluded = {filter.excluded.begin(), filter.excluded.end()},
              .strategy = options.strategy,
              .key = options.key,
              .columns = fetched,
              .degrees = options.degrees,
              .page_rank = options.page_rank});
  std::vector<Block> blocks;
  for (auto& [rows, columns, vertices] : found.hops) {
    Block& block = blocks.emplace_back(
        Block{.num_rows = rows.rows(), .num_columns = vertices, .edge_columns = wanted});
    if (!options.edge_features.empty()) {
      block.features = internal::EdgeFeatures(graph, options.edge_features, found, rows);
    }
    block.offsets = std::move(rows.offsets);
    block.columns = std::move(columns);
    block.weights = std::move(rows.weights);
    block.types = std::move(rows.types);
    block.created = std::move(rows.created);
    block.removed = std::move(rows.removed);
    if (options.edge_positions) block.positions = std::move(rows.positions);
  }
  std::ranges::reverse(blocks);
  return {.nodes = std::move(found.nodes),
          .times = std::move(found.times),
          .degrees = std::move(found.degrees),
          .seed_positions = std::move(found.seed_positions),
          .blocks = std::move(blocks)};
}

}  // namespace gannet
