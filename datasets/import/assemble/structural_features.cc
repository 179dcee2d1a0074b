// Structural features. Each node starts with random signs drawn from its id, which are then summed
// over neighbourhoods a few times, so that nodes which are close get similar vectors.

#include "datasets/import/assemble/structural_features.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.h"
#include "base/prefetch.h"
#include "base/random.h"

namespace gannet::internal {
namespace {

constexpr int kRounds = 3;
constexpr int kWidth = 64;
constexpr int kPositions = kWidth - 2;
constexpr int kDegree = kPositions;
constexpr int kNeighborDegree = kPositions + 1;
constexpr int kLargest = 127;
constexpr float kStepsInALogarithm = 8;
constexpr uint64_t kMostSummed = uint64_t{1} << 23;  // So that sums fit 32 bits.

// One cache line.
using Sketch = std::array<int8_t, kWidth>;

Sketch FirstSketch(uint64_t identity, uint64_t degree) {
  const uint64_t signs = Stream(identity).Bits(0);
  Sketch sketch{};
  for (int i = 0; i < kPositions; ++i)
    sketch[i] = (signs >> i & 1) != 0 ? kLargest / 3 : -kLargest / 3;
  sketch[kDegree] = static_cast<int8_t>(std::min<float>(
      kLargest, std::round(kStepsInALogarithm * std::log1p(static_cast<float>(degree)))));
  return sketch;
}

Sketch NextSketch(const Table<Sketch>& sketches, Rank rank, const EdgeArray& edges, EdgeSpan row,
                  uint64_t last_edge) {
  std::array<int32_t, kWidth> sum{};
  const auto add = [&](const Sketch& sketch) {
    for (int i = 0; i < kWidth; ++i) sum[i] += sketch[i];
  };
  row.end = std::min(row.end, row.begin + kMostSummed);
  for (uint64_t i = row.begin; i < row.end; ++i) {
    Prefetch(&sketches[edges[std::min(i + kPrefetchDistance, last_edge)].target]);
    add(sketches[edges[i].target]);
  }
  const int64_t degrees = sum[kDegree];
  add(sketches[rank]);
  sum[kDegree] = sum[kNeighborDegree] = 0;
  int32_t largest = 1;
  for (const int32_t value : sum) largest = std::max(largest, std::abs(value));
  const float scale = kLargest / static_cast<float>(largest);
  Sketch next;
  for (int i = 0; i < kWidth; ++i)
    next[i] = static_cast<int8_t>(static_cast<float>(sum[i]) * scale);
  next[kDegree] = sketches[rank][kDegree];
  next[kNeighborDegree] =
      static_cast<int8_t>(degrees / std::max<int64_t>(1, static_cast<int64_t>(row.size())));
  return next;
}

// Positions have a mean square of 1, and the degrees are of about that size.
void Emit(const Sketch& sketch, ValueVisitor visit) {
  std::array<float, kWidth> row{};
  int32_t squares = 1;
  for (int i = 0; i < kPositions; ++i) squares += sketch[i] * sketch[i];
  const float scale = std::sqrt(kPositions / static_cast<float>(squares));
  for (int i = 0; i < kWidth; ++i) {
    row[i] = static_cast<float>(sketch[i]) * (i < kPositions ? scale : 0.5F / kStepsInALogarithm);
  }
  visit(FeatureValue::Numbers(0, row));
}

}  // namespace

FeatureSource StructuralFeatures(Scratch& scratch, const NodeOrder& nodes, const SortedEdges& edges,
                                 Summary& summary) {
  constexpr int64_t kGrain = 4096;
  const auto for_each = [&](const auto& visit) {
    ParallelRanges(static_cast<int64_t>(nodes.size()), kGrain, scratch.threads(),
                   [&](int64_t begin, int64_t end) {
                     for (auto place = static_cast<Rank>(begin); place < end; ++place)
                       visit(nodes.RankAt(place), edges.rows[place]);
                   });
  };
  auto sketches = std::make_shared<Table<Sketch>>(scratch, nodes.size());
  for_each([&](Rank rank, EdgeSpan row) {
    (*sketches)[rank] = FirstSketch(nodes.Identity(rank), row.size());
  });
  uint64_t end = 0;
  for (const EdgeSpan row : edges.rows) end = std::max(end, row.end);
  Table<Sketch> next(scratch, nodes.size());
  for (int round = 0; round < kRounds; ++round) {
    for_each([&](Rank rank, EdgeSpan row) {
      next[rank] = NextSketch(*sketches, rank, edges.edges, row, end - 1);
    });
    std::swap(*sketches, next);
  }
  summary.Note("there were no features, so these are structural: ", kPositions,
               " random projections of each node's ", kRounds,
               "-hop neighbourhood, its log degree, and the mean of its neighbours'");
  return {{.name = "features", .dtype = DType::kFloat16, .width = kWidth, .scaling = "structural"},
          [sketches](uint64_t rank, ValueVisitor visit) { Emit((*sketches)[rank], visit); }};
}

}  // namespace gannet::internal
