#pragma once

#include <algorithm>
#include <cstdint>

#include "ops/params.h"

// Each kernel computes rows [begin, end) of its output and writes nothing else, so any division of
// the rows among threads gives the same bits.
namespace gannet::internal {

void DropoutRows(const DropoutParams& params, int64_t begin, int64_t end);

void EdgeDropoutRows(const EdgeParams& params, int64_t begin, int64_t end);
void EdgeSoftmaxRows(const EdgeParams& params, int64_t begin, int64_t end);
void SumEdgeRows(const EdgeParams& params, int64_t begin, int64_t end);
void EdgeAddRows(const PairParams& params, int64_t begin, int64_t end);
void EdgeDotRows(const PairParams& params, int64_t begin, int64_t end);

void WeightedSumRows(const AggregateParams& params, int64_t begin, int64_t end);
// The same for one head. It does not read the values of an edge whose weight is 0.
void SparseProductRows(const AggregateParams& params, int64_t begin, int64_t end);
void MaxRows(const AggregateParams& params, int64_t begin, int64_t end);
void MaxBackwardColumns(const AggregateParams& params, int64_t begin, int64_t end);

// output [rows, width] = left [rows, depth] x right [depth, width]. Strides count floats.
struct MatmulParams {
  const float* left;
  int64_t row_stride;
  int64_t depth_stride;
  const float* right;
  float* output;
  int64_t depth;
  int64_t width;
  int64_t right_stride;
  int64_t output_stride;
  bool add = false;  // To what `output` holds.
};

void MatmulRows(const MatmulParams& params, int64_t begin, int64_t end);

// A gradient that sums over all nodes is summed in chunks of this many, whatever the threads. The
// kernels that do so count chunks, not rows, and write a partial sum for each.
inline constexpr int64_t kRowsInAChunk = 128;

void ScoreRows(const ScoreParams& params, int64_t begin, int64_t end);
void ScoreBackwardChunks(const ScoreParams& params, int64_t begin, int64_t end);

// output = ELU(input + bias). With an alpha of 0 it is ReLU.
struct EluParams {
  int64_t rows;
  int64_t width;
  float alpha;
  const float* input;  // In the backward pass, the output's gradient.
  const float* bias;
  float* output;
  float* input_grad;
  float* bias_grads;  // [chunks, width]
  bool bias_only;
};

void EluRows(const EluParams& params, int64_t begin, int64_t end);
void EluBackwardChunks(const EluParams& params, int64_t begin, int64_t end);

void AttentionForward(const AttentionParams& params, int64_t begin, int64_t end);
// Writes the rows' records and keys, and zeroes their score gradients.
void AttentionRecords(const AttentionParams& params, int64_t begin, int64_t end);

// The backward pass takes the columns a stretch at a time, so that its edges' score gradients are
// still in the cache when they are added to their rows.
struct AttentionStretch {
  AttentionParams attention;
  int64_t first_entry;  // In the transpose.
  int64_t end_entry;
  float* score_grads;  // [entries, heads]
};

void AttentionBackwardColumns(const AttentionStretch& params, int64_t begin, int64_t end);
void AttentionAddToRows(const AttentionStretch& params, int64_t begin, int64_t end);

// GAT that sums its inputs x and projects the sums. A score before the LeakyReLU is
// x_i . probes[0][h] + x_j . probes[1][h], plus the edge's own.
struct InputAttentionParams {
  Csr graph;
  int64_t rows;
  int64_t heads;
  int64_t depth;  // Of an input.
  int64_t width;  // Of a head's output.
  float negative_slope;
  MaskParams mask;
  const float* input;
  const float* probes;       // [2, heads, depth]
  const float* edge_scores;  // May be null.
  const float* weight;       // [depth, heads, width], and backward [width, heads, depth].
  float* scores;             // [edges, heads]
  float* statistics;         // As in AttentionParams.
  float* output;

  // For the backward passes.
  const float* output_grad;
  float* parameter_grads;  // For each chunk, the weight's gradient and then the probes'.
  // Both [edges, heads], or both null: the scores' gradients, and the weights after dropout.
  float* scores_grad;
  float* edge_weights;
  // For the input's gradient.
  float* sums_grad;  // [rows, heads, depth], or null.
  Csr transpose;
  float* input_grad;

  // So large that the chunks' gradients take about as much memory as all the sums would, at most.
  int64_t RowsInAChunk() const { return std::max(2 * kRowsInAChunk, width); }
};

void InputAttentionForward(const InputAttentionParams& params, int64_t begin, int64_t end);
void InputAttentionBackwardChunks(const InputAttentionParams& params, int64_t begin, int64_t end);
void InputAttentionBackwardColumns(const InputAttentionParams& params, int64_t begin, int64_t end);

struct GatV2Params {
  // Without the scores. Its `values` are the columns' values.
  AttentionParams common;
  int64_t rows;
  const float* row_values;
  const float* attention;

  // For the backward passes.
  float* edge_records;  // [edges, 2, heads]: the weights after dropout, and the scores' gradients.
  float* row_values_grad;
  float* attention_grads;  // [chunks, heads, width]
};

void GatV2Forward(const GatV2Params& params, int64_t begin, int64_t end);
void GatV2BackwardChunks(const GatV2Params& params, int64_t begin, int64_t end);
void GatV2BackwardColumns(const GatV2Params& params, int64_t begin, int64_t end);

}  // namespace gannet::internal
