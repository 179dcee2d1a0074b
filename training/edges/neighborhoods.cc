#include "training/edges/neighborhoods.h"

#include <algorithm>
#include <cmath>

#include "base/pieces.h"

namespace gannet::internal {
namespace {

using Neighbor = Neighborhoods::Neighbor;
using Overlap = CandidateIndex::Overlap;

constexpr int64_t kMostNeighborsOfAPair = 256;

Overlap OverlapThrough(const Neighbor& neighbor) {
  return {1, 1 / std::log(2 + neighbor.degree), 1 / (1 + neighbor.degree)};
}

void AddOverlap(const Overlap& more, Overlap& sum) {
  sum.common += more.common;
  sum.by_logarithm += more.by_logarithm;
  sum.by_degree += more.by_degree;
}

bool IsEmpty(const Overlap& overlap) { return overlap.common == 0 && overlap.direct == nullptr; }

PairFeatures FeaturesOfOverlap(const Overlap& overlap) {
  PairFeatures features{std::min(overlap.common, 1.0F), std::log(1 + overlap.common),
                        std::log(1 + overlap.by_logarithm), std::sqrt(overlap.by_degree)};
  if (overlap.direct == nullptr) return features;
  size_t next = kOverlapFeatures;
  for (const Neighborhoods::History& history : overlap.direct->histories) {
    features.at(next++) = std::log(1 + history.edges);
    features.at(next++) = std::sqrt(history.freshest);
    features.at(next++) = std::log(1 + history.freshness);
  }
  return features;
}

}  // namespace

Array<NodeId> EndsOf(std::span<const Link> links) {
  Array<NodeId> ends;
  for (const Link& link : links) ends.insert(ends.end(), {link.source, link.target});
  return ends;
}

void PairTable::Add(int64_t place, const PairFeatures& features) {
  places.push_back(place);
  values.insert(values.end(), features.begin(), features.end());
}

Neighborhoods::Neighborhoods(const EncodedGraph& inputs, Array<NodeId> nodes, EdgeView view)
    : nodes_(std::move(nodes)) {
  constexpr size_t kNodesAtOnce = 1 << 14;
  const bool timed = inputs.shape().timed;
  for (const std::span<NodeId> some : Pieces(std::span(nodes_), kNodesAtOnce)) {
    const Blocks blocks =
        SampleBlocks(inputs.edges(), some,
                     {.fanouts = {kMostNeighborsOfAPair},
                      .strategy = timed ? Strategy::kMostRecent : Strategy::kUniform,
                      .filter = view.FilterFor(some.size(), timed),
                      .edge_types = timed,
                      .degrees = true});
    for (const int32_t row : blocks.seed_positions) AddRow(inputs, blocks, row);
  }
}

void Neighborhoods::AddRow(const EncodedGraph& inputs, const Blocks& blocks, int32_t row) {
  const Block& block = blocks.blocks[0];
  const bool timed = inputs.shape().timed;
  const int64_t first = block.offsets[row];
  std::vector<std::pair<NodeId, int64_t>> edges;
  for (int64_t i = first; i < block.offsets[row + 1]; ++i) {
    if (block.columns[i] != row) edges.emplace_back(blocks.nodes[block.columns[i]], i);
  }
  std::ranges::sort(edges);
  for (const auto& [node, i] : edges) {
    if (neighbors_.size() == offsets_.back() || neighbors_.back().node != node) {
      neighbors_.push_back({node, static_cast<float>(blocks.degrees[block.columns[i]]), timed});
    }
    if (!timed) continue;
    History& history = neighbors_.back().histories.at(inputs.IsReverse(block.types[i]) ? 1 : 0);
    const float freshness = 1 / static_cast<float>(1 + i - first);
    ++history.edges;
    history.freshest = std::max(history.freshest, freshness);
    history.freshness += freshness;
  }
  offsets_.push_back(neighbors_.size());
}

std::span<const Neighbor> Neighborhoods::Of(NodeId node) const {
  const size_t row = std::ranges::lower_bound(nodes_, node) - nodes_.begin();
  return std::span(neighbors_).subspan(offsets_[row], offsets_.at(row + 1) - offsets_[row]);
}

void AddPair(const Neighborhoods& around, const Link& pair, int64_t place, PairTable& table) {
  const std::span<const Neighbor> of_target = around.Of(pair.target);
  auto next = of_target.begin();
  Overlap overlap;
  for (const Neighbor& neighbor : around.Of(pair.source)) {
    if (neighbor.node == pair.target && neighbor.timed) overlap.direct = &neighbor;
    while (next != of_target.end() && next->node < neighbor.node) ++next;
    if (next != of_target.end() && next->node == neighbor.node) {
      AddOverlap(OverlapThrough(neighbor), overlap);
    }
  }
  if (!IsEmpty(overlap)) table.Add(place, FeaturesOfOverlap(overlap));
}

CandidateIndex::CandidateIndex(const Neighborhoods& around, std::span<const NodeId> candidates)
    : candidates_(candidates), overlaps_(candidates.size()) {
  const auto beside = std::make_shared<absl::flat_hash_map<NodeId, std::vector<int32_t>>>();
  for (int32_t place = 0; place < std::ssize(candidates); ++place) {
    for (const Neighbor& neighbor : around.Of(candidates[place])) {
      (*beside)[neighbor.node].push_back(place);
    }
  }
  beside_ = beside;
}

void CandidateIndex::AddPairs(std::span<const Neighbor> of_source, int64_t first,
                              PairTable& table) {
  std::vector<int64_t> touched;
  const auto overlap_of = [&](int64_t place) -> Overlap& {
    if (IsEmpty(overlaps_[place])) touched.push_back(place);
    return overlaps_[place];
  };
  for (const Neighbor& neighbor : of_source) {
    if (neighbor.timed) {
      if (const auto place = PlaceIn(candidates_, neighbor.node))
        overlap_of(*place).direct = &neighbor;
    }
    const auto found = beside_->find(neighbor.node);
    if (found == beside_->end()) continue;
    const Overlap through = OverlapThrough(neighbor);
    for (const int32_t place : found->second) AddOverlap(through, overlap_of(place));
  }
  for (const int64_t place : touched) {
    table.Add(first + place, FeaturesOfOverlap(std::exchange(overlaps_[place], {})));
  }
}

}  // namespace gannet::internal
