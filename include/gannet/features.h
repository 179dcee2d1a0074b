#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "gannet/array.h"
#include "gannet/error.h"
#include "gannet/types.h"

namespace gannet {

// A feature's name, or its position in GraphInfo's list.
using FeatureKey = std::variant<std::string, int>;

// The caller's memory for dense rows: exactly rows x width numbers, row after row.
struct DenseBuffer {
  DenseBuffer(DType type, std::span<std::byte> memory) : dtype(type), bytes(memory) {}

  // From a vector, array or span of a built-in number type.
  template <std::ranges::contiguous_range Numbers>
  DenseBuffer(Numbers& numbers)  // NOLINT(google-explicit-constructor)
      : dtype(DTypeOf<std::ranges::range_value_t<Numbers>>()),
        bytes(std::as_writable_bytes(std::span(numbers))) {}

  DType dtype;
  std::span<std::byte> bytes;
};

// Rows without their zeros. Row i is entries offsets[i] to offsets[i + 1], by ascending index.
struct SparseRows {
  DType dtype = DType::kFloat32;  // Set it before a read to choose the type of the values.
  Array<int64_t> offsets;
  Array<int64_t> indices;
  Array<std::byte> bytes;

  template <class T>
  std::span<const T> Values() const {
    if (DTypeOf<T>() != dtype) {
      throw Error(ErrorCode::kInvalidArgument, "SparseRows::Values: T is not the rows' dtype");
    }
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

// One feature, and where its rows go. Numbers are converted to the type of the destination: a
// fraction asked for as an integer is cut toward zero, and a number that does not fit is an error.
// A row without a value reads as zeros, as -1 for a label, or as an empty string. With
// FeatureInfo::missing a missing number is NaN, which fits no integer; a missing time is kAlways.
struct FeatureRead {
  FeatureKey feature;
  std::variant<DenseBuffer, SparseRows*, std::vector<std::string>*> into;
};

}  // namespace gannet
