#pragma once

#include <array>
#include <cstdint>

#include "base/random.h"

// What the CPU's and CUDA's kernels are given: pointers and sizes, and nothing of LibTorch. Arrays
// are contiguous, row after row. The constexpr functions here are called on the device too.
namespace gannet::internal {

struct Csr {
  const int64_t* offsets;
  const int32_t* indices;
  const int32_t* edges;  // In a transpose: each entry's place in the original. Otherwise null.

  constexpr int64_t Edge(int64_t entry) const { return edges != nullptr ? edges[entry] : entry; }
};

// The 32-bit generator of docs/randomness.md.
struct MaskParams {
  static constexpr uint32_t kStep = 0x9e3779b9;
  static constexpr uint32_t kFirstFactor = 0x21f0aaad;
  static constexpr uint32_t kSecondFactor = 0x735a2d97;

  uint32_t threshold = 0;  // An entry is dropped when its 32 bits are below this.
  float scale = 1;
  uint64_t stream = 0;
  const int64_t* ids = nullptr;

  constexpr uint64_t RowKey(int64_t row) const {
    return threshold == 0 ? 0 : Stream(stream).Fork(ids != nullptr ? ids[row] : row).state();
  }

  // The key under which place p gets the bits that place p - shift gets under `key`.
  static constexpr uint64_t Shifted(uint64_t key, int64_t shift) {
    const uint32_t low = static_cast<uint32_t>(key) - static_cast<uint32_t>(shift) * kStep;
    return (key & ~uint64_t{UINT32_MAX}) | low;
  }

  // 0 or the scale.
  constexpr float Factor(uint64_t key, int64_t place) const {
    if (threshold == 0) return 1;
    uint32_t bits = static_cast<uint32_t>(key) + static_cast<uint32_t>(place) * kStep;
    bits = ((bits ^ bits >> 16) * kFirstFactor) ^ static_cast<uint32_t>(key >> 32);
    bits = (bits ^ bits >> 15) * kSecondFactor;
    return (bits ^ bits >> 15) < threshold ? 0 : scale;
  }
};

struct DropoutParams {
  const float* input;
  float* output;
  int64_t width;
  MaskParams mask;
};

// From input [edges, width] to the same shape, or to a sum for each row.
struct EdgeParams {
  Csr graph;
  int64_t width;
  const float* input;
  float* output;
  MaskParams mask;
  // An entry's place in the mask is its column, so that a sparse row gets the mask that its dense
  // form would. The width is then 1.
  bool by_column;
};

// From both ends of each edge, [rows or columns, heads, width], to output [edges, ...].
struct PairParams {
  Csr graph;
  int64_t heads;
  int64_t width;
  int64_t column_heads;  // `heads`, or 1 if they share the columns' values.
  const float* row_values;
  const float* column_values;  // In a sum it may be null.
  float* output;
};

struct AggregateParams {
  Csr graph;
  int64_t heads;
  int64_t width;
  int64_t value_heads;  // `heads`, or in a sum 1 if they share the values.
  const float* values;
  const float* weights;  // In the order of the original, if `graph` is a transpose. Null: ones.
  float* output;

  // For a maximum and its gradients.
  int32_t* winners;  // Each output's edge, or -1.
  Csr transpose;
  const float* output_grad;
  float* values_grad;
  float* weights_grad;

  constexpr float Weight(int64_t edge, int64_t head) const {
    return weights != nullptr ? weights[edge * heads + head] : 1;
  }

  constexpr void WriteMaxWeightGradients(int64_t row, int64_t head) const {
    for (int64_t edge = graph.offsets[row]; edge < graph.offsets[row + 1]; ++edge) {
      weights_grad[edge * heads + head] = 0;
    }
    for (int64_t at = head * width; at < (head + 1) * width; ++at) {
      const int64_t edge = winners[row * heads * width + at];
      if (edge < 0) continue;
      weights_grad[edge * heads + head] +=
          output_grad[row * heads * width + at] * values[graph.indices[edge] * heads * width + at];
    }
  }
};

// scores[k][i, h] = input[i, h] . attention[k][h], and values = input after dropout. Side 0 is the
// node that gathers, and has only the first `rows[0]` rows.
struct ScoreParams {
  std::array<int64_t, 2> rows;
  int64_t heads;
  int64_t width;
  MaskParams mask;
  const float* input;
  std::array<const float*, 2> attention;
  std::array<float*, 2> scores;  // In the backward pass their gradients, like `values`.
  float* values;                 // Null in a forward pass without dropout.
  float* input_grad;
  float* attention_grads;  // [chunks, 2, heads, width]
};

// With a = softmax weight, m = dropout mask, s = slope of the LeakyReLU and g = output gradient,
// the gradient of edge (i, j)'s score is
//
//   a s (m g_i . v_j - g_i . output_i)
//
// and that of values j is the sum of a m g_i. So one pass over the transpose, which gathers only
// g_i and a short record of row i, gives both. A node's score gradient is the sum of its edges'.
struct AttentionParams {
  Csr graph;
  int64_t heads;
  int64_t width;        // Of a head.
  int64_t value_heads;  // `heads`, or 1 where a GPU's InputAttention sums its inputs.
  float negative_slope;
  MaskParams mask;
  const float* row_scores;
  const float* column_scores;
  const float* edge_scores;  // May be null.
  const float* values;
  float* output;
  // [rows, 2, heads]: the largest scores, and the inverses of the sums. Folding the two into one
  // logarithm would lose the digits that tell 1000 from 999.
  float* statistics;

  // For the backward pass.
  Csr transpose;
  const float* output_grad;
  // Four floats for each row and head, side by side to cost few cache misses: the score, both
  // statistics and g . output.
  float* row_records;
  uint64_t* row_keys;  // With dropout: EdgeKey of each row.
  float* edge_scores_grad;
  float* row_scores_grad;
  float* column_scores_grad;
  float* values_grad;

  constexpr const float* ValuesOf(int64_t column, int64_t head) const {
    return values + (column * value_heads + (value_heads == 1 ? 0 : head)) * width;
  }

  // The key of a row's mask, in which an edge's place is its number times `heads`, plus the head.
  constexpr uint64_t EdgeKey(int64_t row) const {
    if (mask.threshold == 0) return 0;
    return MaskParams::Shifted(mask.RowKey(row), graph.offsets[row] * heads);
  }
};

}  // namespace gannet::internal
