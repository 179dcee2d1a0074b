// Fused GAT attention. A thread owns a few floats of one head of one task, and walks the task's
// edges with its sums in registers. So 8 heads of 8 take 16 threads, and two tasks fill a warp.

#include <cmath>

#include "ops/cuda/attention_parts.cuh"

namespace gannet::internal::cuda {
namespace {

// The loads of this many edges are in flight together.
constexpr int kEdgesAtOnce = 4;

// Every thread of a head repeats its softmax. That costs less than passing it around would.
template <int kCount>
__global__ void __launch_bounds__(kBlock) Forward(const AttentionParams p, const Work work) {
  const int64_t flat = p.heads * p.width;
  const Place place(flat / kCount);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  const int64_t at = place.lane * kCount;
  const int64_t head = at / p.width;
  const int64_t in_head = at - head * p.width;
  const float own = p.row_scores[task.row * p.heads + head];
  const uint64_t key = p.EdgeKey(task.row);
  OnlineSoftmax softmax;
  Floats<kCount> sum{};
  for (int left = task.end - task.begin; left > 0; left -= kEdgesAtOnce) {
    const int64_t first = task.end - left;
    int64_t places[kEdgesAtOnce];
    float scores[kEdgesAtOnce];
    Floats<kCount> values[kEdgesAtOnce];
#pragma unroll
    for (int i = 0; i < kEdgesAtOnce; ++i) {
      // Past the end, the first edge is read again, and is given no weight.
      const int64_t edge = i < left ? first + i : first;
      const int64_t column = p.graph.indices[edge];
      places[i] = edge * p.heads + head;
      scores[i] = p.column_scores[column * p.heads + head];
      values[i] = Floats<kCount>::Load(p.ValuesOf(column, head) + in_head);
    }
    float largest = -FLT_MAX;
#pragma unroll
    for (int i = 0; i < kEdgesAtOnce; ++i) {
      const float extra = p.edge_scores != nullptr ? p.edge_scores[places[i]] : 0;
      scores[i] = i < left ? Score(p, own + scores[i] + extra) : -INFINITY;
      largest = fmaxf(largest, scores[i]);
    }
    sum.Scale(softmax.Raise(largest));
#pragma unroll
    for (int i = 0; i < kEdgesAtOnce; ++i) {
      sum.Add(softmax.Add(scores[i]) * p.mask.Factor(key, places[i]), values[i]);
    }
  }
  if (task.slot < 0) sum.Scale(softmax.Inverse(task));
  sum.Store(ResultOf(task, p.output, work.partial_rows, flat) + at);
  if (in_head == 0) softmax.Store(task, work, p.heads, head, p.statistics);
}

// After MergeStatistics.
__global__ void __launch_bounds__(kBlock) MergeOutputs(const AttentionParams p, const Work work) {
  const int64_t flat = p.heads * p.width;
  const Place place(flat);
  if (place.item >= work.num_split_rows) return;
  const SplitRow split = work.split_rows[place.item];
  if (split.IsPadding()) return;
  const int64_t head = place.lane / p.width;
  const float* statistics = p.statistics + 2 * p.heads * split.row + head;
  const float largest = statistics[0];
  float sum = 0;
#pragma unroll 8
  for (int64_t slot = split.first_slot; slot < split.end_slot; ++slot) {
    sum = fmaf(expf(work.partial_heads[2 * p.heads * slot + head] - largest),
               work.partial_rows[slot * flat + place.lane], sum);
  }
  p.output[split.row * flat + place.lane] = sum * statistics[p.heads];
}

// A row's records are [heads, 4], so that one load fetches a head's.
using Record = Floats<4>;
enum Field : uint8_t { kScore, kLargest, kInverse, kMeanDot };

// In the next two kernels a head has a team of threads, which share its dot products. No thread
// returns early, because every shuffle names the whole warp.

template <int kCount>
__global__ void __launch_bounds__(kBlock)
    WriteRecords(const AttentionParams p, const int64_t rows, const int team) {
  const Place place(team);  // Its item is a row's head.
  const bool real = place.item < rows * p.heads;
  float dot = 0;
  for (int64_t at = place.lane * kCount; real && at < p.width; at += int64_t{team} * kCount) {
    dot += Floats<kCount>::Load(p.output_grad + place.item * p.width + at)
               .Dot(Floats<kCount>::Load(p.output + place.item * p.width + at));
  }
  dot = TeamSum(dot, team);
  if (!real || place.lane != 0) return;
  const int64_t row = place.item / p.heads;
  const float* statistics = p.statistics + row * p.heads + place.item;
  const Record record{{p.row_scores[place.item], statistics[0], statistics[p.heads], dot}};
  record.Store(p.row_records + 4 * place.item);
  if (p.row_keys != nullptr && place.item == row * p.heads) p.row_keys[row] = p.EdgeKey(row);
}

// nvcc 12.8 to 13.2 is reported to corrupt registers where one divergent branch lies inside
// another. So in what follows, a thread without work reads a valid place and selects zeros, and
// only stores stand under a branch that the threads of a warp may disagree on.

// What a thread reads for an entry of the transpose.
template <int kCount>
struct Gathered {  // NOLINT(clang-analyzer-optin.performance.Padding): it lives in registers.
  int64_t place;   // Of the edge and head.
  uint64_t key;
  float edge_score;
  Record record;
  Floats<kCount> grad;
};

// A thread's share of a column: kCount floats from `at`. If they would lie outside its head, `at`
// is the head's start.
struct Share {
  int64_t head;
  int64_t at;
};

template <int kCount>
__device__ Gathered<kCount> Gather(const AttentionParams& p, int64_t entry, const Share& share) {
  const int64_t row = p.transpose.indices[entry];
  Gathered<kCount> edge{p.transpose.edges[entry] * p.heads + share.head};
  if (p.row_keys != nullptr) edge.key = p.row_keys[row];
  if (p.edge_scores != nullptr) edge.edge_score = p.edge_scores[edge.place];
  edge.record = Record::Load(p.row_records + 4 * (row * p.heads + share.head));
  edge.grad = Floats<kCount>::Load(p.output_grad + row * p.heads * p.width + share.at);
  return edge;
}

// A head that is wider than its team is taken in tiles. A score's gradient is linear in the dot
// product, so each tile adds its own part. Without the second bound, the assembler would spill
// registers to fit more blocks.
template <int kCount>
__global__ void __launch_bounds__(kBlock, 4)
    BackwardColumns(const AttentionParams p, const Work work, const int team) {
  const int64_t flat = p.heads * p.width;
  const Place place(team);  // Its item is a task's head.
  const int64_t index = place.item / p.heads;
  const int64_t head = place.item - index * p.heads;
  const bool real = index < work.num_tasks;
  const Task task = work.tasks[real ? index : 0];
  const int length = real ? task.end - task.begin : 0;
  const float own = p.column_scores[task.row * p.heads + head];
  float total = 0;
  for (int64_t tile = 0; tile < p.width; tile += int64_t{team} * kCount) {
    const int64_t in_head = tile + place.lane * kCount;
    const bool inside = real && in_head < p.width;
    const Share share{head, head * p.width + (inside ? in_head : 0)};
    const auto value = Floats<kCount>::Load(p.values + task.row * flat + share.at).OrZeros(inside);
    Floats<kCount> sum{};
    for (int left = length; __any_sync(kWholeWarp, left > 0); left -= kEdgesAtOnce) {
      Gathered<kCount> edges[kEdgesAtOnce];
#pragma unroll
      for (int i = 0; i < kEdgesAtOnce; ++i) {
        edges[i] = Gather<kCount>(p, i < left ? task.end - left + i : 0, share);
      }
#pragma unroll
      for (int i = 0; i < kEdgesAtOnce; ++i) {
        const Gathered<kCount>& edge = edges[i];
        const bool live = i < left;
        const Floats<kCount> edge_grad = edge.grad.OrZeros(live && inside);
        const float dot = TeamSum(edge_grad.Dot(value), team);
        const float raw = edge.record.at[kScore] + own + edge.edge_score;
        const float weight =
            expf(Score(p, raw) - edge.record.at[kLargest]) * edge.record.at[kInverse];
        const float mask = p.mask.Factor(edge.key, edge.place);
        sum.Add(live ? weight * mask : 0, edge_grad);
        const float mean = tile == 0 ? edge.record.at[kMeanDot] : 0;
        const float grad = weight * Slope(p, raw) * fmaf(mask, dot, -mean);
        total += live ? grad : 0;
        float* const to = p.edge_scores_grad + edge.place;
        if (live && place.lane == 0) *to = tile == 0 ? grad : *to + grad;
      }
    }
    if (inside) sum.Store(ResultOf(task, p.values_grad, work.partial_rows, flat) + share.at);
  }
  if (real && place.lane == 0) {
    ResultOf(task, p.column_scores_grad, work.partial_heads, p.heads)[head] = total;
  }
}

}  // namespace

void AttentionForward(const AttentionParams& p, const Work& work) {
  const int count = FloatsALoad(p, {p.values});
  const int64_t flat = p.heads * p.width;
  Launch("Forward", count == 4 ? Forward<4> : Forward<1>, work.num_tasks * (flat / count), p, work);
  MergeStatistics(work, p.heads, p.statistics);
  Launch("MergeOutputs", MergeOutputs, work.num_split_rows * flat, p, work);
}

void AttentionBackward(const AttentionParams& p, int64_t rows, const Work& by_row,
                       const Work& by_column) {
  const int count = FloatsALoad(p, {p.values, p.output, p.output_grad});
  const int team = TeamFor(p.width / count, kWarp);
  Launch("WriteRecords", count == 4 ? WriteRecords<4> : WriteRecords<1>, rows * p.heads * team, p,
         rows, team);
  Launch("BackwardColumns", count == 4 ? BackwardColumns<4> : BackwardColumns<1>,
         by_column.num_tasks * p.heads * team, p, by_column, team);
  MergeSums(by_column, by_column.partial_rows, p.heads * p.width, p.values_grad);
  MergeSums(by_column, by_column.partial_heads, p.heads, p.column_scores_grad);
  SumEdges({p.graph, p.heads, p.edge_scores_grad, p.row_scores_grad}, by_row);
}

}  // namespace gannet::internal::cuda
