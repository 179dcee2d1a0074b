#pragma once

#include <span>
#include <string>

#include "training/edges/pair_scorer.h"

namespace gannet::internal {

// Ranks a split's links among the given negatives, or else among all candidates. The workers share
// the work, and each gets the result.
Score RankLinks(const EdgeSet& edges, const PairScorer& pairs, const std::string& split,
                std::span<const Link> negatives, const Workers& workers);

// The targets of some sources' edges in the stored graph, fetched many at a time.
class KnownTargets {
 public:
  // `sources` ascend, and must outlive it.
  KnownTargets(const EdgeSetState& set, std::span<const NodeId> sources)
      : set_(set), waiting_(sources) {}

  // Marks them as kUnranked among the candidates. Call it for each source in turn.
  void StrikeNext(std::span<float> scores);

 private:
  const EdgeSetState& set_;
  std::span<const NodeId> waiting_;
  NeighborRows rows_;
  int64_t row_ = 0;
};

}  // namespace gannet::internal
