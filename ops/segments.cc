#include "ops/segments.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/searchsorted.h>

namespace gannet::internal {

at::Tensor OffsetsOf(const at::Tensor& lengths) {
  return at::constant_pad_nd(lengths.cumsum(0, at::kLong), {1, 0});
}

at::Tensor SegmentOfEach(const at::Tensor& offsets, int64_t count) {
  return at::searchsorted(offsets.slice(0, 1), at::arange(count, offsets.options()),
                          /*out_int32=*/false, /*right=*/true);
}

KeyGroups::KeyGroups(const at::Tensor& keys) {
  at::Tensor sorted;
  std::tie(sorted, order) = keys.sort(/*stable=*/true, /*dim=*/0, /*descending=*/false);
  const at::Tensor groups = OffsetsOf(sorted.diff().ne(0)).narrow(0, 0, keys.numel());
  offsets = at::searchsorted(groups, at::arange(keys.numel() + 1, groups.options()));
  group_of = at::empty_like(groups).index_copy_(0, order, groups);
}

}  // namespace gannet::internal
