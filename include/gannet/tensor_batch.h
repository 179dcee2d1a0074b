#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "gannet/gat_query.h"
#include "gannet/ops.h"

namespace gannet {

// A row for each node: dense [nodes, width], or sparse.
using NodeInput = std::variant<at::Tensor, SparseMatrix>;

// KeyedDropout(input) times weight [width, outputs], for an input of either kind.
at::Tensor Project(const NodeInput& input, const at::Tensor& weight, const Dropout& dropout = {});

// A number for each edge of a block, without padding. Each is undefined unless the query asked for
// it: see GATQueryOptions::edge_columns.
struct EdgeTensors {
  at::Tensor types;    // int32
  at::Tensor weights;  // float32
  at::Tensor created;  // int64. kAlways for an edge that was given no time.
  at::Tensor removed;  // int64. kNever for an edge that stays.
};

// What one layer needs beside its input. Rows and columns are both prefixes of the batch's nodes.
struct TensorBlock {
  Adjacency adjacency;
  RandomKey key;       // For Dropout, like `ids`.
  at::Tensor ids;      // Of the batch's nodes.
  at::Tensor degrees;  // Of the batch's nodes in the whole graph, if the query asked for them.
  at::Tensor edge_features;  // A row for each edge, if the query asked for them.
  at::Tensor times;          // Of the batch's nodes, if the seeds had times.
  EdgeTensors edges;

  // With Adjacency::WithSelfLoops, and with `edge_features` and `edges` in its order. A loop gets
  // the mean features of its row's other edges, the weight 1 and the type -1, and is always alive.
  // It replaces any loop that the block had.
  TensorBlock WithSelfLoops() const;
};

// A Batch as tensors, padded except for the edges. For another step on the same batch, change
// `key`.
struct TensorBatch {
  BatchShape shape = BatchShape::kBlocks;
  RandomKey key;
  int64_t num_seeds = 0;
  at::Tensor nodes;
  at::Tensor input_mask;
  at::Tensor degrees;
  NodeInput features;
  at::Tensor seed_positions;
  // [seeds], or [seeds, classes] where a node has several. -1 for none and for padding.
  at::Tensor labels;
  std::vector<Adjacency> adjacencies;
  std::vector<at::Tensor> edge_features;  // Empty, or one for each adjacency.
  at::Tensor times;
  std::vector<EdgeTensors> edges;  // Empty, or one for each adjacency.
  // [seeds] of float32, for a label that is stored as floats. NaN for none and for padding.
  at::Tensor label_values;

  // The block of layer `layer` of `layers`, in either shape of batch.
  TensorBlock Layer(int64_t layer, int64_t layers) const;
};

// The tensors take over the batch's buffers, and return them to the pool when they are gone.
//
// For a GPU they are copied through pinned memory on the device's copy stream, and only the calling
// thread waits. So in a Loader's query, the copy overlaps with the step before. Use them on the
// stream that is current in this call.
TensorBatch ToTensors(Batch batch, at::Device device = at::kCPU);

namespace internal {
at::Tensor Adopt(std::shared_ptr<void> numbers, size_t bytes, at::ScalarType type);
}  // namespace internal

// For a query of your own: a vector on the CPU that takes over the array's buffer.
template <class T>
at::Tensor ToTensor(Array<T> array, at::ScalarType type = c10::CppTypeToScalarType<T>::value) {
  const auto owner = std::make_shared<Array<T>>(std::move(array));
  return internal::Adopt({owner, owner->data()}, owner->size() * sizeof(T), type);
}
// The same for sparse rows of float32.
SparseMatrix ToTensors(SparseRows rows, int64_t width);

}  // namespace gannet
