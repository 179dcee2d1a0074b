// The backward pass of attention that sums its inputs, which all heads share. A block of a sample
// has far fewer rows than columns, so this walks the rows. Only the inputs' own gradient needs the
// transpose, and a first layer has no use for that.

#include "ops/cuda/attention_parts.cuh"

namespace gannet::internal::cuda {
namespace {

// Every lane of the team gets the dot product. The whole warp must call it.
template <int kCount>
__device__ float TeamDot(const float* left, const float* right, int64_t width, int64_t lane,
                         int team) {
  float dot = 0;
  for (int64_t at = lane * kCount; at < width; at += int64_t{team} * kCount) {
    dot += Floats<kCount>::Load(left + at).Dot(Floats<kCount>::Load(right + at));
  }
  return TeamSum(dot, team);
}

// A team takes a task's head. One without work reads valid places, and stores nothing.
template <int kCount>
__global__ void __launch_bounds__(kBlock)
    WriteEdgeGradients(const InputGradientParams all, const Work work, const int team) {
  const AttentionParams& p = all.attention;
  const Place place(team);
  const int64_t index = place.item / p.heads;
  const int64_t head = place.item - index * p.heads;
  const Task task = work.tasks[index < work.num_tasks ? index : 0];
  const int length = index < work.num_tasks ? task.end - task.begin : 0;
  const int64_t own = task.row * p.heads + head;
  const float* const grad = p.output_grad + own * p.width;
  const float mean = TeamDot<kCount>(grad, p.output + own * p.width, p.width, place.lane, team);
  const float row_score = p.row_scores[own];
  const float largest = p.statistics[2 * p.heads * task.row + head];
  const float inverse = p.statistics[2 * p.heads * task.row + p.heads + head];
  const uint64_t key = p.EdgeKey(task.row);
  for (int left = length; __any_sync(kWholeWarp, left > 0); --left) {
    const int64_t edge = left > 0 ? task.end - left : 0;
    const int64_t column = p.graph.indices[edge];
    const int64_t at = edge * p.heads + head;
    const float extra = p.edge_scores != nullptr ? p.edge_scores[at] : 0;
    const float raw = row_score + p.column_scores[column * p.heads + head] + extra;
    const float dot = TeamDot<kCount>(grad, p.ValuesOf(column, head), p.width, place.lane, team);
    const float weight = expf(Score(p, raw) - largest) * inverse;
    const float mask = p.mask.Factor(key, at);
    const bool stores = left > 0 && place.lane == 0;
    if (stores) p.edge_scores_grad[at] = weight * Slope(p, raw) * fmaf(mask, dot, -mean);
    if (stores && all.edge_weights != nullptr) all.edge_weights[at] = weight * mask;
  }
}

// A thread takes a few floats of one head, in each task of a chunk.
template <int kCount>
__global__ void __launch_bounds__(kBlock)
    SumProbeGradients(const InputGradientParams all, const Work work) {
  const AttentionParams& p = all.attention;
  const int64_t flat = p.heads * p.width;
  const Place place(flat / kCount);
  const int64_t chunks = ProbeChunks(work);
  if (place.item >= chunks) return;
  const int64_t head = place.lane * kCount / p.width;
  const int64_t at = place.lane * kCount - head * p.width;
  Floats<kCount> of_rows{};
  Floats<kCount> of_columns{};
  // A chunk's tasks lie far apart, so that no chunk gets all the long ones.
  for (int64_t index = place.item; index < work.num_tasks; index += chunks) {
    const Task task = work.tasks[index];
    float total = 0;
#pragma unroll 4
    for (int64_t edge = task.begin; edge < task.end; ++edge) {
      const float grad = p.edge_scores_grad[edge * p.heads + head];
      total += grad;
      of_columns.Add(grad, Floats<kCount>::Load(p.ValuesOf(p.graph.indices[edge], head) + at));
    }
    of_rows.Add(total, Floats<kCount>::Load(p.ValuesOf(task.row, head) + at));
  }
  float* const to = all.probe_grads + 2 * flat * place.item + at * p.heads + head;
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    to[i * p.heads] = of_rows.at[i];
    to[flat + i * p.heads] = of_columns.at[i];
  }
}

// A thread takes a few floats of a column's task, for all the heads.
template <int kCount>
__global__ void __launch_bounds__(kBlock)
    SumInputGradients(const InputGradientParams all, const Work work) {
  const AttentionParams& p = all.attention;
  const Place place(p.width / kCount);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  const int64_t at = place.lane * kCount;
  // A column that is a row too has that row's score, which its first part accounts for.
  const bool has_row = task.row < all.rows && task.begin == p.transpose.offsets[task.row];
  Floats<kCount> sum{};
  for (int64_t head = 0; head < p.heads; ++head) {
    const float of_row = has_row ? p.row_scores_grad[task.row * p.heads + head] : 0;
    float of_column = 0;
#pragma unroll 4
    for (int64_t entry = task.begin; entry < task.end; ++entry) {
      const int64_t edge = p.transpose.edges[entry] * p.heads + head;
      const int64_t row = p.transpose.indices[entry] * p.heads + head;
      of_column += p.edge_scores_grad[edge];
      sum.Add(all.edge_weights[edge], Floats<kCount>::Load(p.output_grad + row * p.width + at));
    }
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int64_t probe = (at + i) * p.heads + head;
      sum.at[i] += of_row * all.row_probe[probe] + of_column * all.column_probe[probe];
    }
  }
  sum.Store(ResultOf(task, all.input_grad, work.partial_rows, p.width) + at);
}

}  // namespace

void InputAttentionToScores(const InputGradientParams& all, const Work& by_row) {
  const AttentionParams& p = all.attention;
  const int count = FloatsALoad(p, {p.values});
  const int team = TeamFor(p.width / count, kSmallTeam);
  Launch("WriteEdgeGradients", count == 4 ? WriteEdgeGradients<4> : WriteEdgeGradients<1>,
         by_row.num_tasks * p.heads * team, all, by_row, team);
  Launch("SumProbeGradients", count == 4 ? SumProbeGradients<4> : SumProbeGradients<1>,
         ProbeChunks(by_row) * p.heads * (p.width / count), all, by_row);
}

void InputAttentionToInput(const InputGradientParams& all, const Work& by_row,
                           const Work& by_column) {
  const AttentionParams& p = all.attention;
  const int count = FloatsALoad(p, {});
  SumEdges({p.graph, p.heads, p.edge_scores_grad, p.row_scores_grad}, by_row);
  Launch("SumInputGradients", count == 4 ? SumInputGradients<4> : SumInputGradients<1>,
         by_column.num_tasks * (p.width / count), all, by_column);
  MergeSums(by_column, by_column.partial_rows, p.width, all.input_grad);
}

}  // namespace gannet::internal::cuda
