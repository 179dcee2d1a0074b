// docs/format.md specifies these hashes. Runs store their sum, so they never change.

#include "graph_engine/shard/node_digest.h"

#include <bit>
#include <memory>
#include <vector>

#include "graph_engine/shard/cancellation.h"
#include "graph_engine/store/hasher.h"

namespace gannet::internal {
namespace {

// Some features of the nodes or the edges.
class Features {
 public:
  Features(const LocalShard& shard, Scope scope, const std::vector<int>& attributes) {
    const GraphInfo& info = shard.manifest().info;
    std::vector<int> numbers = attributes;
    for (int i = 0; i < std::ssize(FeaturesOf(info, scope)); ++i) numbers.push_back(i);
    for (const int number : numbers) {
      const FeatureInfo& feature = FeatureAt(info, scope, number);
      features_.push_back(
          {feature, shard.Feature(scope, number), ValueBytes(feature), IndexBytes(feature)});
    }
  }

  void AddTo(Hasher& hasher, uint64_t item, TypeId type) const {
    for (const Feature& feature : features_) {
      if (!IsForType(feature.info, type)) continue;
      if (!feature.info.temporal) {
        feature.AddTo(hasher, feature.column.Read(item));
        continue;
      }
      uint64_t versions = 0;
      feature.column.ForEachValue(item, [&](const ValueView& value, Time created, Time removed) {
        feature.AddTo(hasher, value);
        hasher.Add(created);
        hasher.Add(removed);
        ++versions;
      });
      hasher.Add(versions);
    }
  }

 private:
  struct Feature {
    void AddTo(Hasher& hasher, const ValueView& value) const {
      hasher.Add(Checksum(std::span(value.values, value.count * value_bytes)));
      if (index_bytes == 0) return;
      hasher.Add(Checksum(std::span(value.indices, value.count * index_bytes)));
    }

    const FeatureInfo& info;
    const FeatureColumn& column;
    int64_t value_bytes;
    int64_t index_bytes;
  };

  std::vector<Feature> features_;
};

class Digester {
 public:
  explicit Digester(const LocalShard& shard)
      : shard_(shard),
        info_(shard.manifest().info),
        types_(shard.Feature(Scope::kNode, kTypeFeature)),
        node_features_(shard, Scope::kNode,
                       info_.named ? std::vector{kWeightFeature, kTypeFeature, kNameFeature}
                                   : std::vector{kWeightFeature, kTypeFeature}),
        edge_features_(shard, Scope::kEdge, {}),
        typed_(!info_.edges_by_type.empty() && info_.edges_by_type.rbegin()->first > 0) {}

  NodeDigest Of(uint64_t row) const {
    const NodeId node = shard_.nodes().Id(row);
    const EdgeTable& edges = shard_.edges();
    const EdgeRange range = edges.Row(row);
    Hasher hasher;
    hasher.Add(node);
    node_features_.AddTo(hasher, row, *reinterpret_cast<const uint16_t*>(types_.Read(row).values));

    uint64_t asymmetry = 0;
    std::pair<NodeId, TypeId> previous{0, -1};
    for (uint64_t edge = range.begin; edge < range.end; ++edge) {
      const NodeId target = shard_.manifest().partitioner.Id(edges.targets[edge]);
      const TypeId type = edges.Type(edge);
      hasher.Add(target);
      if (typed_) hasher.Add(type);
      if (info_.weighted) hasher.Add(std::bit_cast<uint32_t>(edges.Weight(edge)));
      if (info_.temporal) {
        hasher.Add(edges.Created(edge));
        hasher.Add(edges.Removed(edge));
      }
      edge_features_.AddTo(hasher, edge, type);
      if (previous != std::pair(target, type)) asymmetry += AsymmetryOf(node, target, type);
      previous = {target, type};
    }
    hasher.Add(range.size());
    return {hasher.value(), asymmetry};
  }

 private:
  const LocalShard& shard_;
  const GraphInfo& info_;
  const FeatureColumn& types_;
  Features node_features_;
  Features edge_features_;
  bool typed_;
};

}  // namespace

void AddDigests(const LocalShard& shard, std::span<const uint64_t> rows, FeatureReply& reply) {
  const Digester digester(shard);
  const auto digests = std::make_shared<std::vector<NodeDigest>>(rows.size());
  reply.owners.push_back(digests);
  Array<ValueView>& views = reply.features.emplace_back(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    CancellationScope::Check();
    NodeDigest& digest = (*digests)[i];
    digest = digester.Of(rows[i]);
    views[i] = {reinterpret_cast<const std::byte*>(&digest), nullptr, 2};
  }
}

}  // namespace gannet::internal
