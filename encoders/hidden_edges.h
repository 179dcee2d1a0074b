#pragma once

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "gannet/link.h"

namespace gannet::internal {

// Tells which edges some links hide, by the rule of EncoderOptions::hidden.
class HiddenEdges {
 public:
  explicit HiddenEdges(std::span<const Link> links) {
    for (const Link& link : links) hidden_.insert(KeyOf(link.source, link.target, link.time));
  }

  bool Has(NodeId source, NodeId target, Time created) const {
    return hidden_.contains(KeyOf(source, target, kAlways)) ||
           hidden_.contains(KeyOf(source, target, created));
  }

 private:
  using Key = std::tuple<NodeId, NodeId, Time>;

  static Key KeyOf(NodeId source, NodeId target, Time time) {
    return {std::min(source, target), std::max(source, target), time};
  }

  absl::flat_hash_set<Key> hidden_;
};

}  // namespace gannet::internal
