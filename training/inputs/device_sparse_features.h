#pragma once

#include <ATen/core/Tensor.h>
#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <shared_mutex>
#include <span>

#include "gannet/features.h"
#include "gannet/ops.h"
#include "gannet/types.h"

namespace gannet::internal {

// DeviceFeatures for sparse inputs. A row is kept when it is first used, as long as there is room.
// Rows differ in length, so none gives its place to another; but those that are used most tend to
// come first. May be called from many threads at once.
class DeviceSparseFeatures {
 public:
  static constexpr int64_t kBytesOfAnEntry = sizeof(int32_t) + sizeof(float);

  // The float32 rows of the nodes at these places of a batch. A node's row must always be the same.
  using Reader = std::function<SparseRows(std::span<const int64_t> places)>;

  // It takes memory as it fills.
  DeviceSparseFeatures(at::Device device, int64_t most_entries, int64_t width);

  // [nodes, width]. It reads only the rows that it lacks.
  SparseMatrix Gather(std::span<const NodeId> nodes, const Reader& read);

 private:
  struct Row {
    int64_t start = 0;
    int64_t length = 0;
  };
  struct Entries {
    at::Tensor columns;
    at::Tensor values;
  };

  // A row for each node, which is empty at the places that it adds to `missing`.
  std::vector<Row> Lookup(std::span<const NodeId> nodes, Array<int64_t>& missing);
  // The entries of these rows, one after the other. Those of a missing row are any.
  Entries Kept(std::span<const Row> rows);
  // `offsets` cut the entries into a row for each node.
  void Offer(std::span<const NodeId> nodes, std::span<const int64_t> offsets,
             const Entries& entries);
  // The places of these rows' entries, on the device.
  at::Tensor PlacesOf(std::span<const Row> rows) const;

  const int64_t most_entries_;
  const int64_t width_;
  at::Device device_;
  // The entries are read and written on the copy stream alone, in the order of this lock.
  std::shared_mutex mutex_;
  Entries kept_;
  int64_t used_ = 0;
  absl::flat_hash_map<NodeId, Row> rows_;
};

}  // namespace gannet::internal
