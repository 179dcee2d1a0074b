#pragma once

#include <cstdint>
#include <span>

#include "gannet/gat_query.h"

namespace gannet::internal {

// Collects a matrix of inputs, column by column. What is not set is 0.
class RowWriter {
 public:
  RowWriter(int64_t rows, int64_t width, bool sparse);

  void Set(int64_t row, int64_t column, float value) {
    if (!sparse_) {
      dense_[row * width_ + column] = value;
    } else if (value != 0) {
      entries_.push_back({row, column, value});
    }
  }

  void SetSeveral(int64_t row, int64_t first_column, std::span<const float> values);

  int64_t stored_values() const { return sparse_ ? std::ssize(entries_) : std::ssize(dense_); }
  Array<float> TakeDense() { return std::move(dense_); }
  // Each row's columns must have been set in ascending order, and once.
  SparseRows TakeSparse() const;

 private:
  struct Entry {
    int64_t row;
    int64_t column;
    float value;
  };

  int64_t rows_;
  int64_t width_;
  bool sparse_;
  Array<float> dense_;
  Array<Entry> entries_;
};

// The part of a matrix that one encoder fills: some of the rows, and the columns from `first` on.
struct InputCells {
  RowWriter& writer;
  std::span<const int64_t> rows;
  int64_t first;

  void Set(int64_t row, int64_t column, double value) const {
    writer.Set(rows[row], first + column, static_cast<float>(value));
  }
  void SetRow(int64_t row, std::span<const float> values) const {
    writer.SetSeveral(rows[row], first, values);
  }
  InputCells From(int64_t column) const { return {writer, rows, first + column}; }
};

}  // namespace gannet::internal
