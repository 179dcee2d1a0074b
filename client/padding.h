#pragma once

#include <cstdint>
#include <optional>

#include "gannet/gat_query.h"

namespace gannet::internal {

// Chooses the padded sizes of a batch: the user's capacity, a bucket, or the exact count.
class Padding {
 public:
  explicit Padding(const GATQueryOptions& options)
      : capacity_(options.capacity), pad_(options.pad) {}

  // Pads everything but the nodes' features, which ReadFeatures then reads for the padded nodes.
  void Apply(Batch& batch) const;
  // Pads the indices and values.
  void Apply(SparseRows& features) const;

 private:
  int64_t Size(int64_t count, int64_t Capacity::* limit, const char* what) const;
  int64_t Nodes(int64_t count) const { return Size(count, &Capacity::nodes, "nodes"); }
  int64_t Seeds(int64_t count) const { return Size(count, &Capacity::seeds, "seeds"); }
  void PadBlock(int64_t rows, int64_t feature_width, Block& block) const;

  std::optional<Capacity> capacity_;
  bool pad_;
};

}  // namespace gannet::internal
