// Kernels that write or read a number for each edge, with a thread for each task and column of it.

#include "ops/cuda/parts.cuh"

namespace gannet::internal::cuda {
namespace {

// A row's key costs more than a float's journey, so a thread takes several floats.
__global__ void __launch_bounds__(kBlock)
    DropRows(const DropoutParams p, const int64_t rows, const int64_t lanes) {
  const Place place(lanes);
  if (place.item >= rows) return;
  const uint64_t key = p.mask.RowKey(place.item);
  for (int64_t at = place.lane; at < p.width; at += lanes) {
    p.output[place.item * p.width + at] =
        p.input[place.item * p.width + at] * p.mask.Factor(key, at);
  }
}

__global__ void __launch_bounds__(kBlock) DropEdges(const EdgeParams p, const Work work) {
  const Place place(p.width);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  const uint64_t key = p.mask.RowKey(task.row);
  const int64_t first = p.graph.offsets[task.row] * p.width;
  for (int64_t edge = task.begin; edge < task.end; ++edge) {
    const int64_t at = edge * p.width + place.lane;
    p.output[at] =
        p.input[at] * p.mask.Factor(key, p.by_column ? p.graph.indices[edge] : at - first);
  }
}

__global__ void __launch_bounds__(kBlock)
    WriteStatistics(const EdgeParams p, const Work work, float* statistics) {
  const Place place(p.width);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  OnlineSoftmax softmax;
#pragma unroll 4
  for (int64_t edge = task.begin; edge < task.end; ++edge) {
    const float score = p.input[edge * p.width + place.lane];
    softmax.Raise(score);
    softmax.Add(score);
  }
  softmax.Store(task, work, p.width, place.lane, statistics);
}

__global__ void __launch_bounds__(kBlock)
    Normalize(const EdgeParams p, const Work work, const float* statistics) {
  const Place place(p.width);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  const float largest = statistics[2 * p.width * task.row + place.lane];
  const float inverse = statistics[2 * p.width * task.row + p.width + place.lane];
  for (int64_t edge = task.begin; edge < task.end; ++edge) {
    const int64_t at = edge * p.width + place.lane;
    p.output[at] = expf(p.input[at] - largest) * inverse;
  }
}

__global__ void __launch_bounds__(kBlock) SumTasks(const EdgeParams p, const Work work) {
  const Place place(p.width);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  float sum = 0;
#pragma unroll 8
  for (int64_t entry = task.begin; entry < task.end; ++entry) {
    sum += p.input[p.graph.Edge(entry) * p.width + place.lane];
  }
  ResultOf(task, p.output, work.partial_heads, p.width)[place.lane] = sum;
}

__global__ void __launch_bounds__(kBlock) AddEnds(const PairParams p, const Work work) {
  const int64_t flat = p.heads * p.width;
  const Place place(flat);
  if (place.item >= work.num_tasks) return;
  const Task task = work.tasks[place.item];
  const float own = p.row_values[task.row * flat + place.lane];
  for (int64_t edge = task.begin; edge < task.end; ++edge) {
    p.output[edge * flat + place.lane] =
        p.column_values != nullptr
            ? own + p.column_values[p.graph.indices[edge] * flat + place.lane]
            : own;
  }
}

__global__ void __launch_bounds__(kBlock)
    AddParts(const Work work, const float* partials, const int64_t width, float* output) {
  const Place place(width);
  if (place.item >= work.num_split_rows) return;
  const SplitRow split = work.split_rows[place.item];
  if (split.IsPadding()) return;
  float sum = 0;
#pragma unroll 8
  for (int64_t slot = split.first_slot; slot < split.end_slot; ++slot) {
    sum += partials[slot * width + place.lane];
  }
  output[split.row * width + place.lane] = sum;
}

__global__ void __launch_bounds__(kBlock)
    JoinSoftmaxes(const Work work, const int64_t heads, float* statistics) {
  const Place place(heads);
  if (place.item >= work.num_split_rows) return;
  const SplitRow split = work.split_rows[place.item];
  if (split.IsPadding()) return;
  OnlineSoftmax softmax;
#pragma unroll 8
  for (int64_t slot = split.first_slot; slot < split.end_slot; ++slot) {
    const float* part = work.partial_heads + 2 * heads * slot + place.lane;
    softmax.Raise(part[0]);
    softmax.Add(part[0], part[heads]);
  }
  statistics[2 * heads * split.row + place.lane] = softmax.largest;
  statistics[2 * heads * split.row + heads + place.lane] = 1 / softmax.sum;
}

}  // namespace

const void* AnyKernel() { return reinterpret_cast<const void*>(DropRows); }

void Dropout(const DropoutParams& p, int64_t rows) {
  const int64_t lanes = (p.width + 3) / 4;
  Launch("DropRows", DropRows, rows * lanes, p, rows, lanes);
}

void EdgeDropout(const EdgeParams& p, const Work& work) {
  Launch("DropEdges", DropEdges, work.num_tasks * p.width, p, work);
}

void EdgeSoftmax(const EdgeParams& p, const Work& work, float* statistics) {
  Launch("WriteStatistics", WriteStatistics, work.num_tasks * p.width, p, work, statistics);
  MergeStatistics(work, p.width, statistics);
  Launch("Normalize", Normalize, work.num_tasks * p.width, p, work, statistics);
}

void SumEdges(const EdgeParams& p, const Work& work) {
  Launch("SumTasks", SumTasks, work.num_tasks * p.width, p, work);
  MergeSums(work, work.partial_heads, p.width, p.output);
}

void EdgeAdd(const PairParams& p, const Work& work) {
  Launch("AddEnds", AddEnds, work.num_tasks * p.heads * p.width, p, work);
}

void MergeSums(const Work& work, const float* partials, int64_t width, float* output) {
  Launch("AddParts", AddParts, work.num_split_rows * width, work, partials, width, output);
}

void MergeStatistics(const Work& work, int64_t heads, float* statistics) {
  Launch("JoinSoftmaxes", JoinSoftmaxes, work.num_split_rows * heads, work, heads, statistics);
}

}  // namespace gannet::internal::cuda
