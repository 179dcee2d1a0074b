#include "graph_engine/build/reshard.h"

#include <sys/stat.h>

#include <deque>
#include <vector>

#include "base/fail.h"
#include "gannet/graph.h"
#include "gannet/graph_builder.h"
#include "graph_engine/query/split_reader.h"
#include "graph_engine/shard/local_shard.h"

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
      shard_.Feature(scope_, number)
          .ForEachValue(item, [&](const ValueView& view, Time created, Time removed) {
            Add(number, view, created, removed);
          });
    }
    return values_;
  }

 private:
  void Add(int number, const ValueView& view, Time created, Time removed) {
    const FeatureInfo& feature = features_[number];
    std::vector<int64_t>& indices = indices_.emplace_back(IndexBytes(feature) > 0 ? view.count : 0);
    for (int64_t i = 0; i < std::ssize(indices); ++i) {
      indices[i] = static_cast<int64_t>(view.Index(i, IndexBytes(feature)));
    }
    values_.push_back({number, feature.kind == FeatureKind::kString ? DType::kUInt8 : feature.dtype,
                       std::span(view.values, view.count * ValueBytes(feature)), indices, created,
                       removed});
  }

  const LocalShard& shard_;
  const std::vector<FeatureInfo>& features_;
  Scope scope_;
  std::vector<FeatureValue> values_;
  std::deque<std::vector<int64_t>> indices_;
};

void CopyShard(const LocalShard& shard, const Manifest& manifest, GraphBuilder& builder) {
  ItemValues node_values(shard, manifest.info, Scope::kNode);
  ItemValues edge_values(shard, manifest.info, Scope::kEdge);
  const auto attribute = [&](int number, uint64_t row) {
    return shard.Feature(Scope::kNode, number).Read(row);
  };
  const EdgeTable& edges = shard.edges();
  for (uint64_t row = 0; row < shard.nodes().size(); ++row) {
    const TypeId type = *reinterpret_cast<const uint16_t*>(attribute(kTypeFeature, row).values);
    const NewNode node{
        .id = shard.nodes().Id(row),
        .type = type,
        .weight = *reinterpret_cast<const float*>(attribute(kWeightFeature, row).values),
        .features = node_values.Of(row, type)};
    builder.AddNode(node);
    const EdgeRange range = edges.Row(row);
    for (uint64_t edge = range.begin; edge < range.end; ++edge) {
      builder.AddEdge({node.id, manifest.partitioner.Id(edges.targets[edge]), edges.Type(edge),
                       edges.Weight(edge), edges.Created(edge), edges.Removed(edge),
                       edge_values.Of(edge, edges.Type(edge))});
    }
  }
}

// A new folder for a copy lets in nobody who cannot read the original.
void MakeFolderAsPrivate(const fs::path& from, const fs::path& to) {
  const auto allows = [](const fs::path& path, fs::perms right) {
    return (fs::status(path).permissions() & right) == right;
  };
  if (allows(from, fs::perms::others_exec) &&
      allows(from / kManifestFile, fs::perms::others_read) &&
      allows(from / ShardFileName(0), fs::perms::others_read)) {
    return;
  }
  MakeFolders(to.parent_path());
  // The copy may get another group than the original's, so only its owner is let in.
  if (mkdir(to.c_str(), S_IRWXU) != 0 && errno != EEXIST) FailOnFile("create the folder", to);
}

}  // namespace

class GraphCopier {
 public:
  static void Copy(const fs::path& from, const std::shared_ptr<const Manifest>& manifest,
                   GraphBuilder& builder) {
    builder.SetReversed(manifest->reversed);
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
  GraphCopier::Copy(from, manifest, builder);
  MakeFolderAsPrivate(from, Resolve(to));
  builder.Finish();
}

}  // namespace gannet::internal
