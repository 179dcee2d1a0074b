#pragma once

#include <array>
#include <optional>
#include <string>

#include "gannet/graph.h"

namespace gannet::internal {

// The node with this name or id, if the graph has one.
inline std::optional<NodeId> FindNode(const Graph& graph, const std::string& name) {
  try {
    return graph.Ids(std::array{name})[0];
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    return std::nullopt;
  }
}

}  // namespace gannet::internal
