#pragma once

#include <span>
#include <string>
#include <vector>

#include "gannet/graph.h"
#include "gannet/row.h"

namespace gannet::internal {

// Some nodes, under the ids or names that the user gave them.
class UserIds {
 public:
  UserIds(const Graph& graph, std::span<const NodeId> nodes) : nodes_(nodes) {
    if (graph.info().named) names_ = graph.Names(nodes);
  }

  // A field of the same type, for a header.
  static RowField Blank(const Graph& graph, const char* key) {
    return graph.info().named ? RowField{key, std::string()} : RowField{key};
  }

  RowField At(const char* key, int64_t place) const {
    if (names_.empty()) return {key, nodes_[place]};
    return {key, names_[place]};
  }

 private:
  std::span<const NodeId> nodes_;
  std::vector<std::string> names_;
};

}  // namespace gannet::internal
