#include "graph_engine/build/reshard.h"

#include <deque>
#include <vector>

#include "base/fail.h"
#include "gannet/graph.h"
#include "gannet/graph_builder.h"
#include "graph_engine/build/graph_folder.h"
#include "graph_engine/build/stored_values.h"
#include "graph_engine/query/split_reader.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

// All the feature values of one node or edge, as the builder takes them.
class ItemValues {
 public:
  ItemValues(const LocalShard& shard, const GraphInfo& info, Scope scope)
      : shard_(shard), features_(FeaturesOf(info, scope)), scope_(scope) {}

  // Valid until the next call.
  std::span<const FeatureValue> Of(uint64_t item, TypeId type) {
    values_.clear();
    indices_.clear();
    for (int number = 0; number < std::ssize(features_); ++number) {
      if (!IsForType(features_[number], type)) continue;
      ReadStoredValues(shard_, scope_, number, item, [&](FeatureValue value) {
        value.indices = indices_.emplace_back(value.indices.begin(), value.indices.end());
        values_.push_back(value);
      });
    }
    return values_;
  }

 private:
  const LocalShard& shard_;
  const std::vector<FeatureInfo>& features_;
  Scope scope_;
  std::vector<FeatureValue> values_;
  std::deque<std::vector<int64_t>> indices_;
};

void CopyShard(const LocalShard& shard, const Manifest& manifest, GraphBuilder& builder) {
  ItemValues node_values(shard, manifest.info, Scope::kNode);
  ItemValues edge_values(shard, manifest.info, Scope::kEdge);
  const EdgeTable& edges = shard.edges();
  for (uint64_t row = 0; row < shard.nodes().size(); ++row) {
    NewNode node = StoredNode(shard, row);
    node.features = node_values.Of(row, node.type);
    builder.AddNode(node);
    const EdgeRange range = edges.Row(row);
    for (uint64_t edge = range.begin; edge < range.end; ++edge) {
      builder.AddEdge({node.id, manifest.partitioner.Id(edges.targets[edge]), edges.Type(edge),
                       edges.Weight(edge), edges.Created(edge), edges.Removed(edge),
                       edge_values.Of(edge, edges.Type(edge))});
    }
  }
}

}  // namespace

class GraphCopier {
 public:
  static void Copy(const fs::path& from, const std::shared_ptr<const Manifest>& manifest,
                   const EdgeRules& rules, GraphBuilder& builder) {
    // The record does not describe a copy whose edges were changed.
    builder.SetOrigin(manifest->reversed, rules == EdgeRules() ? manifest->import_record : "");
    const Graph graph = Graph::Open(from);
    // Names that come in their stored order keep their ids.
    for (SplitReader reader(graph, kAllNodes); manifest->info.named && reader.Next();) {
      for (const std::string& name : graph.Names(reader.nodes())) builder.Id(name);
    }
    for (int number = 0; number < manifest->info.shards; ++number) {
      const LocalShard shard(from, manifest, number);
      ReadUnchanged(shard, [&] { CopyShard(shard, *manifest, builder); });
    }
    for (const auto& [split, size] : manifest->info.splits) {
      builder.AddToSplit(split, {});
      for (SplitReader reader(graph, split); reader.Next();) {
        builder.AddToSplit(split, reader.nodes());
      }
    }
  }
};

void Reshard(const fs::path& from, const fs::path& to, BuildOptions options) {
  Require(!IsSameFile(from, to), to, " is the graph that is being read; choose another folder");
  const auto manifest = std::make_shared<const Manifest>(ReadManifest(from));
  const GraphInfo& info = manifest->info;
  options.node_features = info.node_features;
  options.edge_features = info.edge_features;
  options.node_type_names = info.node_type_names;
  options.edge_type_names = info.edge_type_names;
  options.edge_type_ends = info.edge_type_ends;
  GraphBuilder builder(to, options);
  GraphCopier::Copy(from, manifest, options.rules, builder);
  MakeFolderAsPrivate(from, Resolve(to));
  builder.Finish();
}

}  // namespace gannet::internal
