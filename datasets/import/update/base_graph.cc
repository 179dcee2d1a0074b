#include "datasets/import/update/base_graph.h"

#include <algorithm>
#include <utility>

#include "base/bisect.h"
#include "datasets/import/assemble/staged_items.h"
#include "datasets/import/update/updated_labels.h"
#include "graph_engine/build/name_table.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/find_node.h"

namespace gannet::internal {
namespace {

std::deque<LocalShard> OpenShards(const std::filesystem::path& folder,
                                  const std::shared_ptr<const Manifest>& manifest) {
  std::deque<LocalShard> shards;
  for (int shard = 0; shard < manifest->info.shards; ++shard) {
    shards.emplace_back(folder, manifest, shard);
  }
  return shards;
}

Table<NodeId> IdsInShards(const std::deque<LocalShard>& shards, int64_t count, Scratch& scratch) {
  CheckNodeCount(count);
  Table<NodeId> ids(scratch, count);
  NodeId* next = ids.begin();
  for (const LocalShard& shard : shards) {
    for (uint64_t row = 0; row < shard.nodes().size(); ++row) *next++ = shard.nodes().Id(row);
  }
  return ids;
}

}  // namespace

BaseGraph::BaseGraph(const std::filesystem::path& folder, Scratch& scratch)
    : manifest_(std::make_shared<const Manifest>(ReadManifest(folder))),
      graph_(Engine::Local(folder, manifest_, scratch.threads())),
      shards_(OpenShards(folder, manifest_)),
      ids_(IdsInShards(shards_, info().nodes, scratch)),
      index_(scratch, {std::span(ids_)}),
      places_(scratch, ids_.size()) {
  const NodeId* id = ids_.begin();
  for (uint32_t shard = 0; shard < shards_.size(); ++shard) {
    for (Rank row = 0; row < shards_[shard].nodes().size(); ++row)
      places_[RankOf(*id++)] = {shard, row};
    first_edges_.push_back(first_edges_.back() + shards_[shard].edges().targets.size());
  }
  if (index_.keys().size() != ids_.size() ||
      std::cmp_not_equal(first_edges_.back(), info().edges)) {
    shards_[0].file().Damaged("the shards do not hold what the manifest lists");
  }
}

bool BaseGraph::several_types() const {
  const std::vector<std::string>& types = info().node_type_names;
  const auto has_prefix = [&](Rank node) {
    const auto type = static_cast<size_t>(Node(node).type);
    return type < types.size() && Name(node).starts_with(types[type] + ":");
  };
  return info().named && types.size() > 1 && has_prefix(0) && has_prefix(size() - 1);
}

Rank BaseGraph::Find(const std::string& name) const {
  const std::optional<NodeId> id = FindNode(graph_, name);
  return id ? RankOf(*id) : kNoRank;
}

std::string BaseGraph::Name(Rank node) const {
  if (!info().named) return std::to_string(index_.keys()[node]);
  std::string name;
  ReadNode(node, kNameFeature, [&](const FeatureValue& value) { name = TextIn(value); });
  return name;
}

NewNode BaseGraph::Node(Rank node) const {
  return StoredNode(shards_[places_[node].shard], places_[node].row);
}

bool BaseGraph::HasLabel(Rank node) const {
  const std::vector<FeatureInfo>& features = info().node_features;
  const auto label = std::ranges::find(features, "label", &FeatureInfo::name);
  if (label == features.end()) return false;
  bool found = false;
  ReadNode(node, static_cast<int>(label - features.begin()),
           [&](const FeatureValue& value) { found = IsLabel(*label, value); });
  return found;
}

void BaseGraph::ReadNode(Rank node, int feature, ValueVisitor visit) const {
  ReadStoredValues(shards_[places_[node].shard], Scope::kNode, feature, places_[node].row, visit);
}

uint64_t BaseGraph::Degree(Rank node) const {
  return shards_[places_[node].shard].edges().Row(places_[node].row).size();
}

inline Edge BaseGraph::EdgeAt(uint32_t shard, uint64_t edge) const {
  const EdgeTable& edges = shards_[shard].edges();
  const Rank target = RankOf(manifest_->partitioner.Id(edges.targets[edge]));
  if (target == kNoRank) edges.file.Damaged("an edge leads to no node");
  return {.target = target,
          .weight = edges.Weight(edge),
          .type = edges.Type(edge),
          .created = edges.Created(edge),
          .removed = edges.Removed(edge),
          .values = first_edges_[shard] + edge};
}

void BaseGraph::AppendEdges(Rank node, std::vector<Edge>& row) const {
  const Place place = places_[node];
  const EdgeRange range = shards_[place.shard].edges().Row(place.row);
  for (uint64_t edge = range.begin; edge < range.end; ++edge)
    row.push_back(EdgeAt(place.shard, edge));
}

void BaseGraph::ForEachEdgeBetween(Rank source, Rank target,
                                   absl::FunctionRef<void(const Edge&)> visit) const {
  const Place place = places_[source];
  const EdgeTable& edges = shards_[place.shard].edges();
  const uint64_t code = manifest_->partitioner.Code(index_.keys()[target]);
  for (EdgeRange rest = edges.Row(place.row); rest.size() > 0;) {
    const TypeId type = edges.Type(rest.begin);
    const uint64_t end =
        PartitionPoint(rest.begin + 1, rest.end, [&](uint64_t i) { return edges.Type(i) <= type; });
    uint64_t edge =
        PartitionPoint(rest.begin, end, [&](uint64_t i) { return edges.targets[i] < code; });
    for (; edge < end && edges.targets[edge] == code; ++edge) visit(EdgeAt(place.shard, edge));
    rest.begin = end;
  }
}

void BaseGraph::ReadEdge(uint64_t edge, int feature, ValueVisitor visit) const {
  const size_t shard = std::ranges::upper_bound(first_edges_, edge) - first_edges_.begin() - 1;
  ReadStoredValues(shards_[shard], Scope::kEdge, feature, edge - first_edges_[shard], visit);
}

bool BaseGraph::HasTimes(TypeId type) const {
  if (!info().temporal) return false;
  for (const LocalShard& shard : shards_) {
    const EdgeTable& edges = shard.edges();
    for (uint64_t edge = 0; edge < edges.targets.size(); ++edge) {
      if (edges.Type(edge) == type) return edges.Created(edge) != kAlways;
    }
  }
  return false;
}

bool BaseGraph::HasWeights(TypeId type) const {
  for (const ShardEntry& shard : manifest_->shards) {
    for (const TypeTally& tally : shard.Tallies(Scope::kEdge)) {
      if (tally.type == type && tally.weight != static_cast<double>(tally.count)) return true;
    }
  }
  return false;
}

void BaseGraph::CheckUnchanged() const {
  for (const LocalShard& shard : shards_) shard.CheckUnchanged();
}

}  // namespace gannet::internal
