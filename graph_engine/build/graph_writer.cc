#include "graph_engine/build/graph_writer.h"

#include <atomic>

#include "graph_engine/build/shard_writer.h"
#include "graph_engine/query/engine.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

std::vector<FeatureInfo> SchemaOf(const std::vector<FeatureSource>& sources) {
  std::vector<FeatureInfo> schema;
  schema.reserve(sources.size());
  for (const FeatureSource& source : sources) schema.push_back(source.info);
  CheckSchema(schema);
  return schema;
}

// Counts the classes of the edge feature "split", if there is one, while each edge is written.
class SplitCounter {
 public:
  explicit SplitCounter(std::vector<FeatureSource>& edge_features) {
    for (FeatureSource& source : edge_features) {
      if (source.info.name != "split" || source.info.classes.empty() || source.info.width != 1)
        continue;
      names_ = source.info.classes;
      counts_ = std::vector<std::atomic<int64_t>>(names_.size());
      source.read = [this, read = source.read](uint64_t item, ValueVisitor visit) {
        read(item, [&](const FeatureValue& value) {
          visit(value);  // Which checks it.
          thread_local std::vector<double> split;
          if (AsDoubles(value, split)[0] >= 0) ++counts_[static_cast<size_t>(split[0])];
        });
      };
    }
  }

  std::map<std::string, int64_t> Sizes() const {
    std::map<std::string, int64_t> sizes;
    for (size_t i = 0; i < names_.size(); ++i) sizes[names_[i]] = counts_[i];
    return sizes;
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::atomic<int64_t>> counts_;
};

// From the written shards, in the same way as for a graph whose manifest has no summary.
ContentSummary Summarize(const Manifest& manifest, const fs::path& folder, int threads) {
  const auto whole =
      std::make_shared<const Manifest>(DecodeManifest(EncodeManifest(manifest), "the new graph"));
  const Graph graph = Engine::Local(folder, whole, threads);
  return Engine::Of(graph).content();
}

}  // namespace

std::vector<EdgeEnds> EndsAfter(const EdgeRules& rules, std::vector<EdgeEnds> ends) {
  if (!rules.reverse) return ends;
  for (EdgeEnds& one : ends) std::swap(one.source, one.target);
  return ends;
}

std::map<std::string, int64_t> WriteGraph(Scratch& scratch, GraphParts parts,
                                          const fs::path& folder, bool force) {
  const EdgeCounts& counts = parts.edges.counts;
  Manifest manifest{.info = {.named = parts.nodes.named(),
                             .weighted = counts.weighted,
                             .temporal = counts.created || counts.removed,
                             .node_features = SchemaOf(parts.node_features),
                             .edge_features = SchemaOf(parts.edge_features),
                             .node_type_names = parts.node_type_names,
                             .edge_type_names = parts.edge_type_names,
                             .edge_type_ends = parts.edge_type_ends},
                    .partitioner = parts.nodes.partitioner(),
                    .reversed = parts.reversed,
                    .import_record = parts.import_record};
  for (const auto& [name, ranks] : parts.splits) {
    manifest.info.splits[name] = std::ssize(ranks.View<Rank>());
  }
  const DraftGraph draft(folder, force);
  SplitCounter splits(parts.edge_features);
  manifest.shards = WriteShards(scratch, parts, draft.path());
  manifest.info.edge_splits = splits.Sizes();
  manifest.content = Summarize(manifest, draft.path(), scratch.threads());
  WriteManifest(draft.path(), manifest);
  if (parts.before_publishing) parts.before_publishing();
  draft.Publish();
  return manifest.info.edge_splits;
}

}  // namespace gannet::internal
