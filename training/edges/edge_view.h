#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gannet/link.h"
#include "gannet/sampling.h"

namespace gannet::internal {

// The visible edges at one moment, less some pairs. The default is all of them, as of now.
class EdgeView {
 public:
  EdgeView() = default;
  // Shows none of these links. Links that have times are hidden with all that came since the first.
  explicit EdgeView(std::span<const Link> links);

  // For so many nodes. It is valid until the next call, and while this object lives.
  EdgeFilter FilterFor(size_t nodes, bool timed);

 private:
  std::optional<Time> time_;
  std::vector<NodePair> excluded_;
  std::vector<Time> times_;
};

}  // namespace gannet::internal
