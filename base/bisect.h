#pragma once

#include <cstdint>

namespace gannet::internal {

// The first index in [begin, end) at which `before` is false; it must be true on a prefix.
template <class Predicate>
constexpr uint64_t PartitionPoint(uint64_t begin, uint64_t end, const Predicate& before) {
  while (begin < end) {
    const uint64_t middle = begin + (end - begin) / 2;
    if (before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace gannet::internal
