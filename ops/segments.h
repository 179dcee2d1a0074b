#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/segment_reduce.h>

#include <cstdint>

// Steps on vectors that are cut into segments. The size of each result follows from the sizes of
// the operands, so none of them waits for a device, as unique() and repeat_interleave() do.
namespace gannet::internal {

// The places of a vector, in groups of equal keys. There is a group for each place, and the spare
// ones come last and are empty. The examples are for the keys {7, 3, 7}.
struct KeyGroups {
  explicit KeyGroups(const at::Tensor& keys);

  at::Tensor order;     // The places by key: {1, 0, 2}.
  at::Tensor offsets;   // Of the groups in `order`: {0, 1, 3, 3}.
  at::Tensor group_of;  // Each place: {1, 0, 1}.
};

// From a row for each place to a row for each of the KeyGroups, added in the order of the places.
// It is inline for the CUDA library, which links none of our others.
inline at::Tensor SumsOfGroups(const at::Tensor& values, const at::Tensor& order,
                               const at::Tensor& offsets) {
  return at::segment_reduce(values.index_select(0, order), "sum", /*lengths=*/{}, /*indices=*/{},
                            offsets, /*axis=*/0, /*unsafe=*/true, /*initial=*/0);
}

}  // namespace gannet::internal
