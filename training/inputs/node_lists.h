#pragma once

#include <optional>
#include <span>

#include "gannet/tensor_batch.h"

namespace gannet::internal {

// The distinct nodes, ascending.
Array<NodeId> Distinct(Array<NodeId> nodes);
// Of a node in an ascending list, if it is there.
std::optional<int64_t> PlaceIn(std::span<const NodeId> nodes, NodeId node);
// The same for nodes that are all there.
at::Tensor PlacesIn(std::span<const NodeId> nodes, Array<NodeId> some);

}  // namespace gannet::internal
