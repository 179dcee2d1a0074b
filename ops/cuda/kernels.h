#pragma once

#include <cstdint>

#include "ops/params.h"
#include "ops/plan.h"

struct CUstream_st;

// Each function queues its kernels on the current stream, and throws if one cannot be launched. No
// two threads add to the same number, so results repeat bit for bit. Scratch and output arrays must
// be aligned to 16 bytes.
namespace gannet::internal::cuda {

CUstream_st* CurrentStream();

// The address by which CUDA's runtime knows one of the kernels. All are built for the same GPUs.
const void* AnyKernel();

// A plan on the device, with scratch for the results of the parts of split rows.
struct Work {
  const Task* tasks;
  int64_t num_tasks;
  const SplitRow* split_rows;
  int64_t num_split_rows;
  float* partial_rows;   // [slots, heads * width], in attention
  float* partial_heads;  // [slots, 2, heads]. For EdgeParams, the heads are its width.
};

struct SizedCsr {
  const int64_t* offsets;
  const int32_t* indices;
  int64_t rows;
  int64_t edges;
};

struct TransposeParams {
  SizedCsr graph;
  int64_t columns;
  // The graph's edges after a stable sort by column: their columns, and their places.
  const int32_t* sorted_columns;
  const int64_t* order;
  int64_t* offsets;
  int32_t* rows;
  int32_t* edges;
};

// The edges that are no loops are kept when each row gets a new loop.
struct LoopParams {
  SizedCsr graph;
  const int64_t* kept_before;  // Each edge, and the end. Null if all are kept.
  int64_t* offsets;            // With the next, the graph that is written.
  int32_t* indices;

  constexpr int64_t KeptBefore(int64_t edge) const {
    return kept_before != nullptr ? kept_before[edge] : edge;
  }
  constexpr int64_t KeptBeforeRow(int64_t row) const { return KeptBefore(graph.offsets[row]); }
};

// AdjacencyState and plan.h describe these results.
void WriteRows(const SizedCsr& graph, int32_t* rows);
void WriteTranspose(const TransposeParams& params);
void WritePlan(const SizedCsr& graph, Task* tasks, SplitRow* split_rows);
// A 0, and then for each edge whether it is kept. Their running sum is LoopParams::kept_before.
void MarkKeptEdges(const SizedCsr& graph, int64_t* marks);
void WriteWithSelfLoops(const LoopParams& params);
void WriteSelfLoopSources(const LoopParams& params);

void Dropout(const DropoutParams& params, int64_t rows);

void EdgeDropout(const EdgeParams& params, const Work& work);
// `statistics` is scratch of [rows, 2, width].
void EdgeSoftmax(const EdgeParams& params, const Work& work, float* statistics);
void SumEdges(const EdgeParams& params, const Work& work);
void EdgeAdd(const PairParams& params, const Work& work);

void Maximum(const AggregateParams& params, int64_t rows);
void MaximumBackward(const AggregateParams& params, int64_t rows, int64_t columns);

void AttentionForward(const AttentionParams& params, const Work& work);
// `edge_scores_grad` is needed even without edge scores: the rows' gradients are summed from it.
void AttentionBackward(const AttentionParams& params, int64_t rows, const Work& by_row,
                       const Work& by_column);

inline constexpr int64_t kRowsInAScoreChunk = 32;
constexpr int64_t ScoreChunks(int64_t rows) {
  return (rows + kRowsInAScoreChunk - 1) / kRowsInAScoreChunk;
}
void ScoreForward(const ScoreParams& params);
void ScoreBackward(const ScoreParams& params);

// The backward pass of InputAttention, from the gradient of its sums.
struct InputGradientParams {
  AttentionParams attention;  // Its values are the inputs, and its output the sums.
  int64_t rows;
  float* probe_grads;  // [chunks, 2, depth, heads]

  // For the inputs' gradient.
  const float* row_probe;  // [depth, heads], like the next.
  const float* column_probe;
  float* edge_weights;  // After dropout. Null if that gradient is not wanted.
  float* input_grad;
};

constexpr int64_t ProbeChunks(const Work& by_row) {
  constexpr int64_t kTasksInAChunk = 8;
  return (by_row.num_tasks + kTasksInAChunk - 1) / kTasksInAChunk;
}
// The gradients of the edges' scores and of the probes, and then that of the inputs.
void InputAttentionToScores(const InputGradientParams& all, const Work& by_row);
void InputAttentionToInput(const InputGradientParams& all, const Work& by_row,
                           const Work& by_column);

// These finish the split rows: from `partials` [slots, width] to output [rows, width], and from the
// work's partial largest scores and sums to statistics [rows, 2, heads].
void MergeSums(const Work& work, const float* partials, int64_t width, float* output);
void MergeStatistics(const Work& work, int64_t heads, float* statistics);

}  // namespace gannet::internal::cuda
