#include "training/inputs/node_lists.h"

#include <algorithm>

namespace gannet::internal {

Array<NodeId> Distinct(Array<NodeId> nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

std::optional<int64_t> PlaceIn(std::span<const NodeId> nodes, NodeId node) {
  const auto found = std::ranges::lower_bound(nodes, node);
  if (found == nodes.end() || *found != node) return std::nullopt;
  return found - nodes.begin();
}

at::Tensor PlacesIn(std::span<const NodeId> nodes, Array<NodeId> some) {
  for (NodeId& node : some) node = std::ranges::lower_bound(nodes, node) - nodes.begin();
  return ToTensor(std::move(some));
}

}  // namespace gannet::internal
