#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "gannet/array.h"
#include "gannet/workers.h"

namespace gannet::internal {

// Every worker's values, by rank.
template <class T>
  requires std::is_trivially_copyable_v<T>
std::vector<Array<T>> GatherArrays(const Workers& workers, std::span<const T> mine) {
  const auto* bytes = reinterpret_cast<const char*>(mine.data());
  std::vector<Array<T>> all;
  for (const std::string& part : workers.Gather({bytes, bytes + mine.size_bytes()})) {
    Array<T>& values = all.emplace_back(part.size() / sizeof(T));
    part.copy(reinterpret_cast<char*>(values.data()), part.size());
  }
  return all;
}

}  // namespace gannet::internal
