#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>

#include "gannet/error.h"
#include "gannet/random.h"

// Sparse operators with gradients, on float32 tensors on the CPU or a CUDA device. Results repeat
// bit for bit, and on the CPU do not depend on the number of threads. A wrong shape, type or device
// is an Error that names the one expected.
//
// A tensor for the edges has a row for each, in the Adjacency's order. As an operand it may have
// more, which are padding.
namespace gannet {

namespace internal {
class AdjacencyState;
}  // namespace internal

// Which columns each row gathers from. It may be rectangular, as a sampled block is. Immutable,
// cheap to copy and thread-safe; keep it between steps, since it caches what it derives.
class Adjacency {
 public:
  // Row i is entries offsets[i] to offsets[i + 1] of `columns`; later entries are padding. Both are
  // int32 or int64, are checked here, and must not be changed afterwards. It is on the device of
  // `columns`, which are checked there, so on a GPU this waits for the current stream. Rows and
  // edges together may number up to 2^31 - 1.
  Adjacency(const at::Tensor& offsets, const at::Tensor& columns, int64_t num_columns);

  int64_t num_rows() const;
  int64_t num_columns() const;
  int64_t num_edges() const;
  at::Device device() const;
  const at::Tensor& offsets() const;  // int64
  const at::Tensor& columns() const;  // int32, without the padding
  const at::Tensor& rows() const;     // int32, for each edge

  // The same, with exactly one edge from each row i to column i, as the row's last. Its edges are
  // numbered anew, so it takes no padded operands. For a block with edge features, use
  // TensorBlock::WithSelfLoops, which moves them too.
  Adjacency WithSelfLoops() const;

  // From the CPU, it copies through pinned memory on the current stream, without waiting. The
  // result may be used on any stream at once.
  Adjacency To(at::Device device) const;

 private:
  friend class internal::AdjacencyState;
  explicit Adjacency(std::shared_ptr<const internal::AdjacencyState> state);

  std::shared_ptr<const internal::AdjacencyState> state_;
};

struct SparseMatrix {
  Adjacency pattern;
  at::Tensor values;  // [edges]
};

// A dropout mask as a pure function of the key, a row's id and the place in the row. So a node gets
// the same mask in any batch and on any device, which torch::dropout cannot offer.
struct Dropout {
  double rate = 0;
  RandomKey key;
  at::Tensor ids;     // int64, at least one for each row. Undefined: the rows' numbers.
  uint32_t site = 0;  // Tells apart the dropouts within one layer.
};

// Zeroes entries of x [rows, ...] at the rate, and divides the others by 1 - rate.
at::Tensor KeyedDropout(const at::Tensor& x, const Dropout& dropout);

// The same for x [edges, heads], with the mask that the fused attention operators use.
at::Tensor EdgeDropout(const Adjacency& adjacency, const at::Tensor& x, const Dropout& dropout);

// x [rows, columns] times weight [columns, width]. On the CPU, unlike a BLAS library's product, its
// bits do not depend on the number of threads or of rows, and it is quick on narrow weights.
at::Tensor Linear(const at::Tensor& x, const at::Tensor& weight);

// KeyedDropout(dense x) times weight [columns, width], at the cost of the entries that are stored.
// With dropout, only the weight gets a gradient.
at::Tensor SparseLinear(const SparseMatrix& x, const at::Tensor& weight,
                        const Dropout& dropout = {});

// For each edge (i, j): row_values[i] + column_values[j], from [rows, ...] and [columns, ...].
at::Tensor EdgeAdd(const Adjacency& adjacency, const at::Tensor& row_values,
                   const at::Tensor& column_values);

// For each edge (i, j) and head h: row_values[i, h] . column_values[j, h], from
// [rows, heads, width] and [columns, heads, width].
at::Tensor EdgeDot(const Adjacency& adjacency, const at::Tensor& row_values,
                   const at::Tensor& column_values);

// The softmax of scores [edges, heads] over each row's edges.
at::Tensor EdgeSoftmax(const Adjacency& adjacency, const at::Tensor& scores);

enum class Reduce : uint8_t { kSum, kMean, kMax };

// out[i, h] = the sum, mean or maximum of weights[e, h] * values[j, h] over row i's edges
// e = (i, j), or 0 if it has none. values is [columns, heads, width], or [columns, 1, width] for
// all heads alike. weights is [edges, heads], or undefined for ones. The first of equal maxima gets
// the gradient.
at::Tensor Aggregate(const Adjacency& adjacency, const at::Tensor& values,
                     const at::Tensor& weights = {}, Reduce reduce = Reduce::kSum);

struct GatAttentionOptions {
  double negative_slope = 0.2;
  Dropout dropout;         // On the attention weights.
  at::Tensor edge_scores;  // [edges, heads], added to the scores before the LeakyReLU. Optional.
};

// For each row i and head h, over the row's columns j:
//
//   out[i, h] = sum of softmax(LeakyReLU(row_scores[i, h] + column_scores[j, h])) * values[j, h]
//
// row_scores is [rows, heads], column_scores [columns, heads] and values [columns, heads, width].
// A row without edges gives 0. Nothing is kept for an edge between forward and backward.
at::Tensor GatAttention(const Adjacency& adjacency, const at::Tensor& row_scores,
                        const at::Tensor& column_scores, const at::Tensor& values,
                        const GatAttentionOptions& options = {});

// GatAttention's weights, [edges, heads], after their dropout.
at::Tensor GatAttentionWeights(const Adjacency& adjacency, const at::Tensor& row_scores,
                               const at::Tensor& column_scores,
                               const GatAttentionOptions& options = {});

struct GatV2AttentionOptions {
  double negative_slope = 0.2;
  Dropout dropout;  // On the attention weights.
  // [edges, heads, width], added before the LeakyReLU. Optional; it rules out the fused kernel.
  at::Tensor edge_values;
};

// The attention of Brody et al. (2022), in which the order of a row's columns depends on the row:
//
//   score     = attention[h] . LeakyReLU(row_values[i, h] + column_values[j, h])
//   out[i, h] = sum of softmax(score) * column_values[j, h]
//
// attention is [heads, width]. It is fused on the CPU. On CUDA it is composed of the operators
// above, and holds tensors of [edges, heads, width].
at::Tensor GatV2Attention(const Adjacency& adjacency, const at::Tensor& row_values,
                          const at::Tensor& column_values, const at::Tensor& attention,
                          const GatV2AttentionOptions& options = {});

// GatV2Attention's weights, [edges, heads], after their dropout.
at::Tensor GatV2AttentionWeights(const Adjacency& adjacency, const at::Tensor& row_values,
                                 const at::Tensor& column_values, const at::Tensor& attention,
                                 const GatV2AttentionOptions& options = {});

}  // namespace gannet
