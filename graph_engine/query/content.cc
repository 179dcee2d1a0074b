// A graph's fingerprint, as docs/format.md specifies it.

#include <atomic>
#include <cstring>

#include "base/json.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/split_reader.h"
#include "graph_engine/schema_json.h"
#include "graph_engine/store/format.h"
#include "graph_engine/store/hasher.h"

namespace gannet::internal {
namespace {

NodeDigest SumDigests(const Graph& graph) {
  constexpr int64_t kNodesInACall = 2048;
  const Engine& engine = Engine::Of(graph);
  std::atomic<uint64_t> content = 0;
  std::atomic<uint64_t> asymmetry = 0;
  for (SplitReader reader(graph, kAllNodes); reader.Next();) {
    const auto add = [&](int64_t /*index*/, const Part& part, const Shard& shard) {
      const FeatureReply reply = shard.Features(
          {.nodes = part.Take<NodeId>(reader.nodes()), .features = {kDigestFeature}});
      NodeDigest sum;
      for (const ValueView& view : reply.features[0]) {
        NodeDigest digest;
        std::memcpy(&digest, view.values, sizeof(digest));
        sum = {sum.content + digest.content, sum.asymmetry + digest.asymmetry};
      }
      content += sum.content;
      asymmetry += sum.asymmetry;
    };
    engine.Run(engine.RouteNodes(reader.nodes(), kNodesInACall), add);
  }
  return {content, asymmetry};
}

ContentSummary Summarize(const Graph& graph) {
  const GraphInfo& info = graph.info();
  const NodeDigest sum = SumDigests(graph);
  Hasher hasher;
  hasher.Add(
      Checksum(JsonText(Json::array({info.node_features, info.edge_features, info.node_type_names,
                                     info.edge_type_names, info.splits}))));
  hasher.Add(sum.content);
  for (const auto& [split, size] : info.splits) {
    for (SplitReader reader(graph, split); reader.Next();) {
      for (const NodeId node : reader.nodes()) hasher.Add(node);
    }
  }
  return {Hex(hasher.value()), sum.asymmetry == 0};
}

}  // namespace

const ContentSummary& Engine::content() const {
  if (manifest_->content) return *manifest_->content;
  const std::lock_guard lock(content_mutex_);
  if (!content_) content_ = Summarize(Handle(shared_from_this()));
  return *content_;
}

}  // namespace gannet::internal
