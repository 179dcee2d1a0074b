#include "datasets/citation.h"

#include <numeric>
#include <span>

#include "datasets/row_scaling.h"
#include "gannet/graph_builder.h"

namespace gannet::internal {
namespace {

constexpr int64_t kValidationSize = 500;

std::vector<NodeId> Range(NodeId first, int64_t count) {
  std::vector<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), first);
  return nodes;
}

}  // namespace

std::array<std::vector<NodeId>, 3> CitationGraph::Splits() const {
  const int64_t others = test.empty() ? std::ssize(papers) : std::ranges::min(test);
  return {Range(0, train_size), Range(train_size, std::min(kValidationSize, others - train_size)),
          test};
}

void WriteCitationGraph(const CitationGraph& graph, const std::filesystem::path& folder,
                        int shards) {
  GraphBuilder builder(
      folder,
      {.shards = shards,
       .node_features = {{.name = "features",
                          .kind = FeatureKind::kSparse,
                          .width = graph.vocabulary,
                          .scaling = kRowSumScaling},
                         {.name = "label", .dtype = DType::kInt32, .classes = graph.classes}},
       .force = true,
       .rules = {.undirected = true, .drop_self_loops = true}});
  for (NodeId id = 0; id < std::ssize(graph.papers); ++id) {
    const CitationGraph::Paper& paper = graph.papers[id];
    std::vector<double> row(paper.counts.begin(), paper.counts.end());
    DivideByAbsoluteSum(row);
    const std::array features{FeatureValue::Numbers(0, row, paper.words),
                              FeatureValue::Numbers(1, std::span(&paper.label, 1))};
    builder.AddNode({.id = id, .features = features});
  }
  for (const auto [source, target] : graph.citations) builder.AddEdge({source, target});
  const auto [train, val, test] = graph.Splits();
  builder.AddToSplit("train", train);
  builder.AddToSplit("val", val);
  builder.AddToSplit("test", test);
  builder.Finish();
}

}  // namespace gannet::internal
