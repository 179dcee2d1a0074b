#include "training/edges/edge_view.h"

#include <algorithm>

#include "encoders/items.h"

namespace gannet::internal {

EdgeView::EdgeView(std::span<const Link> links) {
  for (const Link& link : links) {
    if (link.time == kAlways) {
      excluded_.insert(excluded_.end(), {{link.source, link.target}, {link.target, link.source}});
    } else {
      time_ = std::min(time_.value_or(kEndOfTime), link.time - 1);
    }
  }
  std::ranges::sort(excluded_);
}

EdgeFilter EdgeView::FilterFor(size_t nodes, bool timed) {
  times_.assign(timed ? nodes : 0, time_.value_or(kEndOfTime));
  return {.times = times_, .excluded = excluded_};
}

}  // namespace gannet::internal
