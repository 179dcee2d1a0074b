#include "ops/segments.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/searchsorted.h>

namespace gannet::internal {

KeyGroups::KeyGroups(const at::Tensor& keys) {
  at::Tensor sorted;
  std::tie(sorted, order) = keys.sort(/*stable=*/true, /*dim=*/0, /*descending=*/false);
  const at::Tensor groups = at::constant_pad_nd(sorted.diff().ne(0).cumsum(0, at::kLong), {1, 0})
                                .narrow(0, 0, keys.numel());
  offsets = at::searchsorted(groups, at::arange(keys.numel() + 1, groups.options()));
  group_of = at::empty_like(groups).index_copy_(0, order, groups);
}

}  // namespace gannet::internal
