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

// These finish the split rows: from `partials` [slots, width] to output [rows, width], and from the
// work's partial largest scores and sums to statistics [rows, 2, heads].
void MergeSums(const Work& work, const float* partials, int64_t width, float* output);
void MergeStatistics(const Work& work, int64_t heads, float* statistics);

}  // namespace gannet::internal::cuda
