#pragma once

#include <ATen/core/Tensor.h>
#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <shared_mutex>
#include <span>
#include <vector>

#include "gannet/array.h"
#include "gannet/types.h"
#include "ops/transfer.h"

namespace gannet::internal {

// Keeps nodes' dense inputs on a device, so that a batch carries only their places. A row is kept
// when it is first used. Once the table is full, rows that are used often stay, and take the places
// of those that are not. May be called from many threads at once.
class DeviceFeatures {
 public:
  // The rows of the nodes at these places of a batch. A node's row must always be the same.
  using Reader = std::function<Array<float>(std::span<const int64_t> places)>;

  DeviceFeatures(at::Device device, int64_t rows, int64_t width);

  // [nodes, width]. It reads only the rows that the table lacks.
  at::Tensor Gather(std::span<const NodeId> nodes, const Reader& read);

 private:
  // The rows that the table has, and any row at the places that it adds to `missing`.
  at::Tensor Lookup(std::span<const NodeId> nodes, const Upload& upload, Array<int64_t>& missing);
  void Offer(std::span<const NodeId> nodes, const at::Tensor& rows, const Upload& upload);
  // The slot under the clock's hand if its row has cooled off, and otherwise -1.
  int64_t Evict();

  // The table is read and written on the copy stream alone, in the order of this lock.
  std::shared_mutex mutex_;
  at::Tensor table_;
  absl::flat_hash_map<NodeId, int64_t> slots_;
  std::vector<NodeId> owners_;              // Of the slots in use.
  std::vector<std::atomic<uint8_t>> heat_;  // A use adds one, and a pass of the hand takes one.
  int64_t hand_ = 0;
};

}  // namespace gannet::internal
