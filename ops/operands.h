#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <vector>

#include "base/random.h"
#include "gannet/ops.h"
#include "ops/dispatch.h"

// What every operator does between its tensors and its kernel.
namespace gannet::internal {

// One dimension of an expected shape. A negative size stands for any positive one.
struct Dimension {
  const char* name;
  int64_t size = -1;
};

// Checks that there are kernels for it, and loads them.
void CheckDevice(const char* what, at::Device device);
// Checks that it is dense float32 on such a device.
void CheckFloats(const char* what, const at::Tensor& tensor);
// The same, on that device and of that shape.
void CheckOperand(const char* what, const at::Tensor& tensor, at::Device device,
                  std::initializer_list<Dimension> shape);
// Checks [edges, rest...], and returns it contiguous and without its padding.
at::Tensor EdgeOperand(const char* what, const at::Tensor& tensor, const Adjacency& adjacency,
                       std::initializer_list<Dimension> rest);

// A checked Dropout for `rows` rows.
struct Mask {
  Mask(const Dropout& dropout, Purpose purpose, int64_t rows, at::Device device);

  bool drops() const { return params().threshold != 0; }
  MaskParams params() const { return MaskOf(ids, stream, rate); }

  at::Tensor ids;
  int64_t stream = 0;
  double rate = 0;
};

// Uninitialised, and from the pool if it is large: first touching fresh pages would cost more than
// most kernels do.
at::Tensor NewHostTensor(at::IntArrayRef shape, at::ScalarType type = at::kFloat);

// Calls kernel(begin, end) on LibTorch's threads, for ranges of rows of equal work. `offsets` gives
// the rows' edges, or is null; `width` is the floats handled for a row or an edge.
void ForRows(int64_t rows, const int64_t* offsets, int64_t width,
             const std::function<void(int64_t, int64_t)>& kernel);

template <class Params>
void ForRows(int64_t rows, const int64_t* offsets, int64_t width,
             void (*kernel)(const Params&, int64_t, int64_t), const Params& params) {
  ForRows(rows, offsets, width, [&](int64_t begin, int64_t end) { kernel(params, begin, end); });
}

// The chunks of kRowsInAChunk that cover the rows.
int64_t Chunks(int64_t rows);
// Adds up partial sums [chunks, ...] in order.
at::Tensor SumChunks(const at::Tensor& partials);

// The offsets of a graph whose rows are chunks of this one's.
std::vector<int64_t> ChunkOffsets(const Csr& graph, int64_t rows, int64_t rows_in_a_chunk);

}  // namespace gannet::internal
