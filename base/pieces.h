#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace gannet::internal {

// Consecutive pieces of `most` items, of which the last may be shorter.
template <class T>
std::vector<std::span<T>> Pieces(std::span<T> items, size_t most) {
  std::vector<std::span<T>> pieces;
  for (size_t first = 0; first < items.size(); first += most) {
    pieces.push_back(items.subspan(first, std::min(most, items.size() - first)));
  }
  return pieces;
}

}  // namespace gannet::internal
