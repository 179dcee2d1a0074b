// Draws from the whole graph. The client draws all the randomness, as a place among the manifest's
// counts or weights, and shards only look places up; so a call keeps no state and can be retried.

#include <algorithm>
#include <vector>

#include "base/random.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/type_names.h"
#include "graph_engine/shard/request_checks.h"
#include "graph_engine/weighted_choice.h"

namespace gannet {
namespace internal {
namespace {

constexpr int64_t kMaxDraws = int64_t{1} << 31;

// The nodes or edges of the asked types, in a bucket for each shard and type.
struct Buckets {
  std::vector<int> shards;
  std::vector<TypeId> types;
  std::vector<int64_t> first_ranks;
  std::vector<double> weight_sums;
  int64_t count = 0;
  double weight = 0;
};

Buckets FindBuckets(const Manifest& manifest, Scope scope, const TypeList& asked) {
  const Array<TypeId> types = TypeNumbers(manifest.info, scope, asked);
  for (const TypeId type : types) RequireInRange("a type", type, 0, kMaxTypeId);
  Buckets buckets;
  for (int shard = 0; shard < manifest.info.shards; ++shard) {
    for (const TypeTally& tally : manifest.shards[shard].Tallies(scope)) {
      if (!types.empty() && std::ranges::count(types, tally.type) == 0) continue;
      buckets.shards.push_back(shard);
      buckets.types.push_back(tally.type);
      buckets.first_ranks.push_back(buckets.count);
      buckets.count += tally.count;
      buckets.weight_sums.push_back(buckets.weight += tally.weight);
    }
  }
  return buckets;
}

void CheckDraw(const Buckets& buckets, Scope scope, const DrawOptions& options) {
  RequireInRange("the number of draws", options.count, 0, kMaxDraws);
  Require(options.strategy == Strategy::kUniform || WithReplacement(options.strategy),
          "a draw from the whole graph is uniform, uniform-with-replacement or "
          "weighted-with-replacement, not ",
          kStrategyNames[options.strategy]);
  const bool weighted = options.strategy == Strategy::kWeightedWithReplacement;
  const int64_t needed = WithReplacement(options.strategy) ? 1 : options.count;
  if (options.count == 0 || (weighted ? buckets.weight > 0 : buckets.count >= needed)) return;
  Fail(ErrorCode::kNotFound, "cannot draw ", options.count, " ", kScopeNames[scope], "s (",
       kStrategyNames[options.strategy], "): the asked types have ", buckets.count,
       ", of total weight ", buckets.weight);
}

struct Drawn {
  PickReply picks;
  Array<TypeId> types;
};

Drawn Draw(const Engine& engine, Scope scope, const DrawOptions& options) {
  const Buckets buckets = FindBuckets(engine.manifest(), scope, options.types);
  CheckDraw(buckets, scope, options);
  const Stream stream(options.key,
                      scope == Scope::kNode ? Purpose::kDrawNodes : Purpose::kDrawEdges);
  const Permutation shuffled(stream, buckets.count);
  PickRequest all{.scope = scope};
  Array<int32_t> owners;
  for (int64_t i = 0; i < options.count; ++i) {
    size_t bucket = 0;
    if (options.strategy == Strategy::kWeightedWithReplacement) {
      bucket = TakeMass(buckets.weight_sums,
                        all.masses.emplace_back(stream.Uniform(i) * buckets.weight));
    } else {
      const auto rank = static_cast<int64_t>(
          options.strategy == Strategy::kUniform ? shuffled[i] : stream.Below(i, buckets.count));
      bucket =
          std::ranges::upper_bound(buckets.first_ranks, rank) - buckets.first_ranks.begin() - 1;
      all.ranks.push_back(rank - buckets.first_ranks[bucket]);
    }
    all.types.push_back(buckets.types[bucket]);
    owners.push_back(buckets.shards[bucket]);
  }

  const int64_t edges = scope == Scope::kEdge ? options.count : 0;
  PickReply picks{Array<NodeId>(options.count), Array<int64_t>(edges), Array<NodeId>(edges)};
  const Routing routing(options.count, engine.info().shards, engine.limits().grain,
                        [&](int64_t row) { return owners[row]; });
  engine.Run(routing, [&](int64_t, const Part& part, const Shard& shard) {
    const PickReply reply =
        shard.Pick({scope, part.Take<TypeId>(all.types), part.Take<int64_t>(all.ranks),
                    part.Take<double>(all.masses)});
    part.Put(reply.nodes, picks.nodes);
    part.Put(reply.positions, picks.positions);
    part.Put(reply.targets, picks.targets);
  });
  return {std::move(picks), std::move(all.types)};
}

}  // namespace
}  // namespace internal

Array<NodeId> Graph::SampleNodes(const DrawOptions& options) const {
  return internal::Draw(*engine_, internal::Scope::kNode, options).picks.nodes;
}

DrawnEdges Graph::SampleEdges(const DrawOptions& options) const {
  auto [picks, types] = internal::Draw(*engine_, internal::Scope::kEdge, options);
  DrawnEdges edges{Array<EdgeId>(types.size()), std::move(picks.targets), std::move(types)};
  for (size_t i = 0; i < edges.ids.size(); ++i) edges.ids[i] = {picks.nodes[i], picks.positions[i]};
  return edges;
}

}  // namespace gannet
