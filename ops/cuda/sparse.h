#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

struct cusparseContext;

// cuSPARSE's two products, on the current stream.
namespace gannet::internal::cuda {

cusparseContext* CurrentSparseHandle();

// Device memory for the length of one call.
using Allocate = std::function<void*(size_t bytes)>;

// It has at least one entry, and no row names a column twice.
struct SparseView {
  int64_t rows;
  int64_t columns;
  int64_t entries;
  const int32_t* offsets;
  const int32_t* indices;
  float* values;
};

struct DenseView {
  float* data;
  int64_t rows;
  int64_t width;
  int64_t stride;  // From row to row.
};

// output = matrix x dense. Its bits repeat, unless GANNET_CUSPARSE is "fastest".
void SparseTimesDense(const SparseView& matrix, const DenseView& dense, const DenseView& output,
                      const Allocate& allocate);

// The output's entry (i, j) = left[i] . right[j]
void SampledProduct(const DenseView& left, const DenseView& right, const SparseView& output,
                    const Allocate& allocate);

}  // namespace gannet::internal::cuda
