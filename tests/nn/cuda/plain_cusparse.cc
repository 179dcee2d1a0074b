// Plain loops in place of the cuSPARSE calls that need a device. The descriptors are still made and
// checked by cuSPARSE itself.

#include <cusparse.h>
#include <gtest/gtest.h>

#include <cstring>
#include <set>
#include <utility>
#include <vector>

#include "ops/cuda/sparse.h"

namespace {

constexpr size_t kBufferBytes = 40;

bool Aligned(const void* array) { return reinterpret_cast<uintptr_t>(array) % 16 == 0; }

struct Dense {
  explicit Dense(cusparseConstDnMatDescr_t matrix, cusparseOperation_t operation = {})
      : transposed(operation == CUSPARSE_OPERATION_TRANSPOSE) {
    cudaDataType type{};
    cusparseOrder_t order = CUSPARSE_ORDER_COL;
    cusparseConstDnMatGet(matrix, &rows, &columns, &stride, &data, &type, &order);
    EXPECT_TRUE(type == CUDA_R_32F && order == CUSPARSE_ORDER_ROW && Aligned(data));
    if (transposed) std::swap(rows, columns);
  }

  float& operator()(int64_t row, int64_t column) const {
    if (transposed) std::swap(row, column);
    return static_cast<float*>(const_cast<void*>(data))[row * stride + column];
  }

  bool transposed;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t stride = 0;
  const void* data = nullptr;
};

struct Sparse {
  explicit Sparse(cusparseConstSpMatDescr_t matrix) {
    const void* first = nullptr;
    const void* second = nullptr;
    const void* data = nullptr;
    cusparseIndexType_t index = CUSPARSE_INDEX_64I;
    cusparseIndexBase_t base{};
    cudaDataType type{};
    cusparseSpMatGetFormat(matrix, &format);
    if (format == CUSPARSE_FORMAT_CSR) {
      cusparseConstCsrGet(matrix, &rows, &columns, &entries, &first, &second, &data, &index, &index,
                          &base, &type);
      row_of.resize(entries);
      cusparseXcsr2coo(nullptr, static_cast<const int*>(first), static_cast<int>(entries),
                       static_cast<int>(rows), row_of.data(), base);
    } else {
      cusparseConstCooGet(matrix, &rows, &columns, &entries, &first, &second, &data, &index, &base,
                          &type);
      row_of.assign(static_cast<const int*>(first), static_cast<const int*>(first) + entries);
    }
    EXPECT_TRUE(index == CUSPARSE_INDEX_32I && type == CUDA_R_32F && Aligned(data));
    EXPECT_TRUE(entries > 0 && entries <= rows * columns);
    column_of = static_cast<const int*>(second);
    std::set<std::pair<int, int>> cells;
    for (int64_t at = 0; at < entries; ++at) cells.emplace(row_of[at], column_of[at]);
    EXPECT_EQ(std::ssize(cells), entries) << "a row names a column twice";
    values = static_cast<float*>(const_cast<void*>(data));
  }

  cusparseFormat_t format = CUSPARSE_FORMAT_CSR;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t entries = 0;
  std::vector<int> row_of;
  const int* column_of = nullptr;
  float* values = nullptr;
};

float Scalar(const void* scalar) { return *static_cast<const float*>(scalar); }

}  // namespace

cusparseContext* gannet::internal::cuda::CurrentSparseHandle() { return nullptr; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t, const int* offsets, int entries, int rows,
                                  int* row_of, cusparseIndexBase_t base) {
  if (base != CUSPARSE_INDEX_BASE_ZERO || offsets[rows] != entries) {
    return CUSPARSE_STATUS_INVALID_VALUE;
  }
  for (int row = 0; row < rows; ++row) {
    std::fill(row_of + offsets[row], row_of + offsets[row + 1], row);
  }
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t, cusparseOperation_t, cusparseOperation_t,
                                         const void*, cusparseConstSpMatDescr_t,
                                         cusparseConstDnMatDescr_t, const void*,
                                         cusparseDnMatDescr_t, cudaDataType, cusparseSpMMAlg_t,
                                         size_t* bytes) {
  *bytes = kBufferBytes;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t, cusparseOperation_t on_a, cusparseOperation_t on_b,
                              const void* alpha, cusparseConstSpMatDescr_t left,
                              cusparseConstDnMatDescr_t right, const void* beta,
                              cusparseDnMatDescr_t output, cudaDataType,
                              cusparseSpMMAlg_t algorithm, void* buffer) {
  const Sparse a(left);
  const Dense b(right, on_b);
  const Dense c(output);
  if (on_a != CUSPARSE_OPERATION_NON_TRANSPOSE || a.rows != c.rows || a.columns != b.rows ||
      b.columns != c.columns ||
      (a.format == CUSPARSE_FORMAT_COO) != (algorithm == CUSPARSE_SPMM_COO_ALG2)) {
    return CUSPARSE_STATUS_INVALID_VALUE;
  }
  std::memset(buffer, 0, kBufferBytes);
  for (int64_t k = 0; k < c.columns; ++k) {
    for (int64_t row = 0; row < c.rows; ++row) c(row, k) *= Scalar(beta);
    for (int64_t at = 0; at < a.entries; ++at) {
      c(a.row_of[at], k) += Scalar(alpha) * a.values[at] * b(a.column_of[at], k);
    }
  }
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSDDMM_bufferSize(cusparseHandle_t, cusparseOperation_t,
                                          cusparseOperation_t, const void*,
                                          cusparseConstDnMatDescr_t, cusparseConstDnMatDescr_t,
                                          const void*, cusparseSpMatDescr_t, cudaDataType,
                                          cusparseSDDMMAlg_t, size_t* bytes) {
  *bytes = kBufferBytes;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSDDMM_preprocess(cusparseHandle_t, cusparseOperation_t,
                                          cusparseOperation_t, const void*,
                                          cusparseConstDnMatDescr_t, cusparseConstDnMatDescr_t,
                                          const void*, cusparseSpMatDescr_t, cudaDataType,
                                          cusparseSDDMMAlg_t, void* buffer) {
  std::memset(buffer, 0, kBufferBytes);
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSDDMM(cusparseHandle_t, cusparseOperation_t on_a, cusparseOperation_t on_b,
                               const void* alpha, cusparseConstDnMatDescr_t left,
                               cusparseConstDnMatDescr_t right, const void* beta,
                               cusparseSpMatDescr_t output, cudaDataType, cusparseSDDMMAlg_t,
                               void* buffer) {
  const Dense a(left, on_a);
  const Dense b(right, on_b);
  const Sparse c(output);
  if (c.format != CUSPARSE_FORMAT_CSR || a.rows != c.rows || b.columns != c.columns ||
      a.columns != b.rows) {
    return CUSPARSE_STATUS_INVALID_VALUE;
  }
  std::memset(buffer, 0, kBufferBytes);
  for (int64_t at = 0; at < c.entries; ++at) {
    float dot = 0;
    for (int64_t k = 0; k < a.columns; ++k) dot += a(c.row_of[at], k) * b(k, c.column_of[at]);
    c.values[at] = Scalar(alpha) * dot + Scalar(beta) * c.values[at];
  }
  return CUSPARSE_STATUS_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
