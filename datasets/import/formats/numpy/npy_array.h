#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/io/input_file.h"
#include "gannet/graph_builder.h"

namespace gannet::internal {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// A .npy file as a matrix, read in place. A vector is one column, and axes of length 1 beyond the
// second are dropped. The header is checked against the file's size; nothing is allocated by it.
class NpyArray {
 public:
  NpyArray(std::string name, Bytes bytes);
  // Numbers without a header, in this machine's byte order.
  static NpyArray Vector(std::string name, Bytes numbers, DType dtype);

  const std::string& name() const { return name_; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  int64_t size() const { return rows_ * columns_; }
  int64_t row_bytes() const { return columns_ * item_bytes_; }
  bool is_text() const { return kind_ == 'U' || kind_ == 'S'; }
  bool is_boolean() const { return kind_ == 'b'; }
  std::string Shape() const;

  NpyArray Transposed() const;
  // As one column. Throws unless it has one row or one column.
  NpyArray Flat() const;
  NpyArray OneColumn(int64_t column) const;

  // Of the first column. These throw kInvalidArgument where a value is not of that kind.
  double Number(int64_t row) const;
  int64_t Integer(int64_t row) const;
  std::string Word(int64_t row, int64_t column = 0) const;  // Any value, as text.

  // Valid while `buffer` and this are.
  FeatureValue Row(int64_t row, std::vector<std::byte>& buffer) const;
  // Some rows of the first column.
  FeatureValue Slice(int64_t first_row, int64_t count, std::vector<std::byte>& buffer) const;

 private:
  NpyArray() = default;

  void ReadType(std::string_view description);
  const std::byte* At(int64_t row, int64_t column) const {
    return data_ + (row * row_step_ + column * column_step_) * item_bytes_;
  }
  FeatureValue Gather(const std::byte* first, int64_t count, int64_t step,
                      std::vector<std::byte>& buffer) const;
  FeatureValue Item(int64_t row, int64_t column, std::vector<std::byte>& buffer) const;

  std::string name_;
  Bytes bytes_;
  const std::byte* data_ = nullptr;
  char kind_ = 0;
  DType dtype_ = DType::kUInt8;
  bool swapped_ = false;
  int64_t item_bytes_ = 0;
  int64_t rows_ = 1;
  int64_t columns_ = 1;
  int64_t row_step_ = 1;
  int64_t column_step_ = 1;
};

}  // namespace gannet::internal
