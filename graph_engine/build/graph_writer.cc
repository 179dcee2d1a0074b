#include "graph_engine/build/graph_writer.h"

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

std::map<std::string, int64_t> CountEdgeSplits(const GraphParts& parts) {
  std::map<std::string, int64_t> sizes;
  for (const FeatureSource& source : parts.edge_features) {
    const std::vector<std::string>& names = source.info.classes;
    if (source.info.name != "split" || names.empty() || source.info.width != 1) continue;
    std::vector<int64_t> counts(names.size());
    std::vector<double> split;
    const auto count = [&](const FeatureValue& value) {
      if (AsDoubles(value, split)[0] >= 0) ++counts[static_cast<size_t>(split[0])];
    };
    for (const EdgeSpan row : parts.edges.rows) {
      for (uint64_t i = row.begin; i < row.end; ++i)
        source.read(parts.edges.edges[i].values, count);
    }
    for (size_t i = 0; i < names.size(); ++i) sizes[names[i]] = counts[i];
  }
  return sizes;
}

void WriteGraph(Scratch& scratch, const GraphParts& parts, const fs::path& folder, bool force) {
  const EdgeCounts& counts = parts.edges.counts;
  Manifest manifest{.info = {.named = parts.nodes.named(),
                             .weighted = counts.weighted,
                             .temporal = counts.created || counts.removed,
                             .node_features = SchemaOf(parts.node_features),
                             .edge_features = SchemaOf(parts.edge_features),
                             .node_type_names = parts.node_type_names,
                             .edge_type_names = parts.edge_type_names,
                             .edge_type_ends = parts.edge_type_ends,
                             .edge_splits = CountEdgeSplits(parts)},
                    .partitioner = parts.nodes.partitioner(),
                    .reversed = parts.reversed};
  for (const auto& [name, ranks] : parts.splits) {
    manifest.info.splits[name] = std::ssize(ranks.View<Rank>());
  }
  const DraftGraph draft(folder, force);
  manifest.shards = WriteShards(scratch, parts, draft.path());
  manifest.content = Summarize(manifest, draft.path(), scratch.threads());
  WriteManifest(draft.path(), manifest);
  draft.Publish();
}

}  // namespace gannet::internal
