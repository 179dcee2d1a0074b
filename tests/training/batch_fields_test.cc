// What the sampler knows of edges and times, as a layer of a user's own sees it.

#include <ATen/ATen.h>

#include <memory>
#include <tuple>
#include <vector>

#include "gannet/graph_model.h"
#include "tests/support/helpers.h"

namespace gannet::test {
namespace {

// The source, the target, the type, the weight, and when it was created and removed.
using SeenEdge = std::tuple<NodeId, NodeId, TypeId, float, Time, Time>;
using SeenEdges = std::vector<SeenEdge>;

constexpr EdgeColumns kEveryEdgeColumn{.weights = true, .types = true, .times = true};
constexpr Time kBeyondDoubles = (Time{1} << 60) + 1;

// Node 1 has a stored loop, and node 4 has no edge.
Graph TypedAndTimedGraph() {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder, {.shards = 2, .node_features = {{.name = "features"}}});
  for (const NodeId node : {1, 2, 3, 4}) builder.AddNode({.id = node});
  builder.AddEdge({1, 1, 0, 0.5F, 1, 50});
  builder.AddEdge({1, 2, 1, 2.5F, 5, kBeyondDoubles});
  builder.AddEdge({1, 3, 2, 3.5F, 20, 30});
  builder.AddEdge({2, 4, 7, 4.5F});
  builder.AddEdge({3, 1, 0, 5.5F, -3});
  builder.Finish();
  return Graph::Open(folder);
}

SeenEdges StoredEdges(const Graph& graph, const Ids& sources, bool self_loops) {
  const NeighborRows rows =
      graph.SampleNeighbors(sources, {.fanout = kAllNeighbors, .columns = kEveryEdgeColumn});
  SeenEdges edges;
  for (int64_t row = 0; row < rows.rows(); ++row) {
    const NodeId source = sources[row];
    for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
      if (self_loops && rows.targets[i] == source) continue;
      edges.emplace_back(source, rows.targets[i], rows.types[i], rows.weights[i], rows.created[i],
                         rows.removed[i]);
    }
    if (self_loops) edges.emplace_back(source, source, -1, 1, kAlways, kNever);
  }
  return edges;
}

// Also checks that the rows of padding, after `real_rows`, have nothing but plain loops.
SeenEdges EdgesIn(const TensorBlock& block, int64_t real_rows) {
  const Adjacency& adjacency = block.adjacency;
  const at::Tensor sources = block.ids.index_select(0, adjacency.rows());
  const at::Tensor targets = block.ids.index_select(0, adjacency.columns());
  const auto& [types, weights, created, removed] = block.edges;
  for (const at::Tensor& column : {types, weights, created, removed}) {
    EXPECT_EQ(column.numel(), adjacency.num_edges());
  }
  SeenEdges edges;
  for (int64_t i = 0; i < adjacency.num_edges(); ++i) {
    const SeenEdge edge{sources[i].item<NodeId>(), targets[i].item<NodeId>(),
                        types[i].item<TypeId>(),   weights[i].item<float>(),
                        created[i].item<Time>(),   removed[i].item<Time>()};
    if (adjacency.rows()[i].item<int64_t>() >= real_rows) {
      const NodeId node = std::get<0>(edge);
      EXPECT_EQ(edge, SeenEdge(node, node, -1, 1, kAlways, kNever));
    } else {
      edges.push_back(edge);
    }
  }
  return edges;
}

struct RecordingLayer : torch::nn::Module {
  at::Tensor forward(const at::Tensor& x, const TensorBlock& block) {
    blocks.push_back(block);
    return x.narrow(0, 0, block.adjacency.num_rows());
  }

  std::vector<TensorBlock> blocks;
};

// The blocks that the two layers of a model are given.
std::vector<TensorBlock> BlocksSeen(Batch batch) {
  const auto layer = std::make_shared<RecordingLayer>();
  GraphModel model;
  model.AddBlock("first", layer);
  model.AddBlock("second", layer);
  model.forward(ToTensors(std::move(batch)));
  return layer->blocks;
}

TEST(BatchFields, EdgeColumnsReachACustomLayerWithPaddingAndSelfLoops) {
  const Graph graph = TypedAndTimedGraph();
  const std::vector<Ids> rows{{1, 4, 2, 3}, {1, 4}};
  for (GATQueryOptions options :
       {GATQueryOptions{.pad = false}, {.capacity = Capacity{3, 7, 11}}}) {
    options.label.reset();
    options.edge_columns = kEveryEdgeColumn;
    const std::vector<TensorBlock> blocks = BlocksSeen(GATQuery(graph, options)(Ids{1, 4}));
    for (size_t i = 0; i < rows.size(); ++i) {
      EXPECT_EQ(EdgesIn(blocks.at(i), std::ssize(rows[i])), StoredEdges(graph, rows[i], false));
      EXPECT_EQ(EdgesIn(blocks.at(i).WithSelfLoops(), std::ssize(rows[i])),
                StoredEdges(graph, rows[i], true));
    }
  }
}

TEST(BatchFields, NodeTimesReachACustomLayer) {
  const GATQuery query(
      TypedAndTimedGraph(),
      {.label = std::nullopt, .capacity = Capacity{2, 6, 8}, .edge_columns = kEveryEdgeColumn});
  const std::vector<Time> times{10, 99};
  const TensorBlock block = BlocksSeen(query(Ids{1, 2}, {}, {times})).back().WithSelfLoops();
  EXPECT_TRUE(block.ids.equal(at::tensor({1, 2, 2, 4, 4, 0}, at::kLong)));
  EXPECT_TRUE(block.times.equal(at::tensor({10, 99, 10, 99, 10, 0}, at::kLong)));
  EXPECT_THAT(EdgesIn(block, 2), ElementsAre(SeenEdge(1, 2, 1, 2.5F, 5, kBeyondDoubles),
                                             SeenEdge(1, 1, -1, 1, kAlways, kNever),
                                             SeenEdge(2, 4, 7, 4.5F, kAlways, kNever),
                                             SeenEdge(2, 2, -1, 1, kAlways, kNever)));
}

TEST(BatchFields, AColumnIsDefinedIfItWasAskedForEvenWithoutEdges) {
  const GATQuery query(TypedAndTimedGraph(),
                       {.label = std::nullopt, .edge_columns = {.types = true}});
  const TensorBlock block = BlocksSeen(query(Ids{4})).front();
  EXPECT_EQ(block.edges.types.numel(), 0);
  EXPECT_TRUE(block.WithSelfLoops().edges.types.equal(at::tensor({-1}, at::kInt)));
  EXPECT_FALSE(block.WithSelfLoops().edges.weights.defined());
  EXPECT_FALSE(block.times.defined());
}

TEST(BatchFields, LoopsThatWouldSilentlyReorderAColumnAreRefused) {
  const GATQuery query(TypedAndTimedGraph(),
                       {.label = std::nullopt, .edge_columns = {.weights = true}});
  const TensorBlock block = BlocksSeen(query(Ids{1})).back();
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "TensorBlock::WithSelfLoops",
                    [&] { block.adjacency.WithSelfLoops(); }));
}

}  // namespace
}  // namespace gannet::test
