#include "gannet/gat_query.h"

#include <algorithm>

#include "base/bucket.h"
#include "gannet/datasets.h"
#include "gannet/subgraph.h"
#include "tests/support/helpers.h"

namespace gannet::test {
namespace {

using testing::Each;

Graph Generated() {
  const fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = 300, .edges = 1500, .features = 3, .classes = 4, .shards = 2});
  return Graph::Open(folder);
}

TEST(Buckets, AreFewAndWasteLessThanAQuarter) {
  std::map<uint64_t, int> sizes;
  for (uint64_t size = 1; size <= 4096; ++size) {
    const uint64_t bucket = internal::BucketSize(size);
    ASSERT_TRUE(bucket >= size && 4 * (bucket - size) < size) << size;
    ++sizes[bucket];
  }
  EXPECT_EQ(sizes.size(), 8U + 4 * 9);
}

TEST(GATQuery, GivesPaddedBlocksWithFeaturesAndLabels) {
  const Graph graph = Generated();
  const Ids seeds{5, 9, 5, 1, 2, 3, 4, 6, 7};
  const Batch batch = GATQuery(graph, {.fanouts = {3, 2}, .degrees = true})(seeds, {7});
  const Blocks truth = SampleBlocks(graph, seeds, {.fanouts = {3, 2}, .key = {7}, .degrees = true});
  const size_t nodes = truth.nodes.size();
  const auto expect_padded = [](const auto& got, const auto& real, size_t size, auto filler) {
    auto expected = Vector(real);
    expected.resize(size, filler);
    EXPECT_EQ(Vector(got), expected);
  };
  EXPECT_EQ(std::pair(batch.num_seeds, batch.num_nodes), std::pair(9L, std::ssize(truth.nodes)));
  expect_padded(batch.nodes, truth.nodes, internal::BucketSize(nodes), 0);
  expect_padded(batch.degrees, truth.degrees, batch.nodes.size(), 0);
  expect_padded(batch.features, graph.NodeFeatures(truth.nodes, "features"), 3 * batch.nodes.size(),
                0.0F);
  expect_padded(batch.labels, graph.NodeFeatures<int64_t>(seeds, "label"), 10, -1);
  expect_padded(batch.seed_positions, truth.seed_positions, 10, 0);
  expect_padded(batch.input_mask, std::vector<uint8_t>(8, 1), batch.nodes.size(), uint8_t{0});
  for (size_t i = 0; i < 2; ++i) {
    const Block& block = truth.blocks[i];
    expect_padded(batch.blocks[i].offsets, block.offsets, internal::BucketSize(block.num_rows) + 1,
                  block.num_edges());
    expect_padded(batch.blocks[i].columns, block.columns, internal::BucketSize(block.num_edges()),
                  0);
  }
}

TEST(GATQuery, GivesDeepGnnsSubgraphAndEitherFormOfFeatures) {
  const Graph graph = Generated();
  const Ids seeds{200, 3};
  const Batch batch = GATQuery(
      graph, {.shape = BatchShape::kSubGraph, .feature_form = FeatureForm::kSparse})(seeds);
  const SubGraphResult truth = SubGraph(graph, seeds, {.hops = 2});
  ASSERT_EQ(batch.blocks.size(), 1U);
  Array<LocalEdge> edges;
  for (int32_t row = 0; row + 1 < std::ssize(batch.blocks[0].offsets); ++row) {
    for (int64_t i = batch.blocks[0].offsets[row]; i < batch.blocks[0].offsets[row + 1]; ++i) {
      edges.push_back({row, batch.blocks[0].columns[i]});
    }
  }
  EXPECT_EQ(edges, truth.edges);
  EXPECT_EQ(batch.seed_positions, truth.seed_positions);
  EXPECT_EQ(std::ranges::count(batch.input_mask, 1), 2);
  EXPECT_THAT(batch.features, IsEmpty());
  EXPECT_EQ(Vector(batch.sparse_features.value_or(SparseRows{})
                       .Values<float>()
                       .first(3 * truth.nodes.size())),
            Vector(graph.NodeFeatures(truth.nodes, "features")));
}

TEST(GATQuery, AFixedCapacityGivesOneShapeOrAnError) {
  const Graph graph = Generated();
  const auto query = [&](const Capacity& capacity) {
    return GATQuery(graph, {.fanouts = {4, 4}, .capacity = capacity});
  };
  for (const Ids& seeds : {Ids{}, Ids{1, 2, 3}}) {
    const Batch batch = query({4, 100, 90})(seeds);
    EXPECT_EQ(std::tuple(batch.labels.size(), batch.features.size(), batch.blocks[0].offsets.size(),
                         batch.blocks[1].offsets.size(), batch.blocks[1].columns.size()),
              std::tuple(4U, 300U, 101U, 5U, 90U));
  }
  const auto overflows = [&](const std::string& text, const Capacity& capacity) {
    return Fails(ErrorCode::kResourceExhausted, text, [&] { query(capacity)(Ids{1, 2, 3}); });
  };
  EXPECT_TRUE(overflows("3 seeds and the capacity is 2", {2, 100, 90}));
  EXPECT_TRUE(overflows("nodes and the capacity is 4", {4, 4, 90}));
  EXPECT_TRUE(overflows("edges in a block and the capacity is 2", {4, 100, 2}));
}

TEST(GATQuery, EdgeFeaturesFollowTheirEdgesAndArePadded) {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder, {.node_features = {{.name = "features"}},
                                .edge_features = {{.name = "features", .width = 2}}});
  for (const NodeId node : {1, 2, 3}) builder.AddNode({.id = node});
  for (const NodeId target : {3, 2}) {
    const std::vector<NodeId> row{target, 10 * target};
    const std::vector values{FeatureValue::Numbers(0, row)};
    builder.AddEdge({.source = 1, .target = target, .features = values});
  }
  builder.Finish();
  const Batch batch = GATQuery(Graph::Open(folder), {.label = std::nullopt,
                                                     .hops = 1,
                                                     .capacity = Capacity{1, 3, 3},
                                                     .edge_features = "features"})(Ids{1});
  EXPECT_EQ(batch.edge_feature_width, 2);
  EXPECT_THAT(batch.blocks[0].features, ElementsAre(ElementsAre(2, 20, 3, 30, 0, 0)));
}

TEST(GATQuery, WithoutPaddingEverySizeIsExact) {
  const Batch batch =
      GATQuery(Generated(), {.fanouts = {4, 4}, .pad = false})(Ids{1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_EQ(batch.labels.size(), 9U);
  EXPECT_EQ(std::ssize(batch.features), batch.num_nodes * batch.feature_width);
  for (const Block& block : batch.blocks) {
    EXPECT_EQ(std::ssize(block.offsets), block.num_rows + 1);
    EXPECT_EQ(std::ssize(block.columns), block.num_edges());
  }
}

TEST(GATQuery, AFilterHidesEdgesByTimeAndByPair) {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder, {.node_features = {{.name = "features"}}});
  for (const NodeId node : {1, 2, 3, 4}) builder.AddNode({.id = node});
  for (const NodeId target : {2, 3, 4}) {
    builder.AddEdge({.source = 1, .target = target, .created = target});
  }
  builder.Finish();
  const Graph graph = Graph::Open(folder);
  const std::vector<Time> times{3};
  const std::vector<NodePair> hidden{{1, 2}};
  const GATQuery query(graph, {.label = std::nullopt, .hops = 1, .pad = false});
  EXPECT_THAT(query(Ids{1}, {}, {times, hidden}).nodes, ElementsAre(1, 3));
  const GATQuery whole(graph, {.label = std::nullopt, .shape = BatchShape::kSubGraph});
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "use blocks",
                    [&] { whole(Ids{1}, {}, {.excluded = hidden}); }));
}

TEST(GATQuery, KeepsNodeTimesAndPadsEdgeColumns) {
  const Graph graph = Make({{1, 2, 4, 0.5F, 10, 20}, {1, 3, 5, 1.5F}});
  const GATQuery query(graph, {.features = std::nullopt,
                               .label = std::nullopt,
                               .hops = 1,
                               .capacity = Capacity{1, 4, 3},
                               .edge_columns = {.weights = true, .types = true, .times = true}});
  const std::vector<Time> times{15};
  const Batch batch = query(Ids{1}, {}, {times});
  EXPECT_THAT(batch.times, ElementsAre(15, 15, 15, 0));
  EXPECT_THAT(batch.features, IsEmpty());
  const Block& block = batch.blocks.at(0);
  EXPECT_THAT(block.types, ElementsAre(4, 5, -1));
  EXPECT_THAT(block.weights, ElementsAre(0.5, 1.5, 0));
  EXPECT_THAT(block.created, ElementsAre(10, kAlways, 0));
  EXPECT_THAT(block.removed, ElementsAre(20, kNever, 0));
}

TEST(GATQuery, ChecksItsOptionsAtOnce) {
  const Graph graph = Generated();
  EXPECT_TRUE(
      Fails(ErrorCode::kNotFound, "\"words\"", [&] { GATQuery(graph, {.features = "words"}); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "cannot be the label",
                    [&] { GATQuery(graph, {.label = "features"}); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "use blocks",
                    [&] { GATQuery(graph, {.fanouts = {2}, .shape = BatchShape::kSubGraph}); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "use blocks", [&] {
    GATQuery(graph, {.shape = BatchShape::kSubGraph, .edge_columns = {.types = true}});
  }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "no edge positions",
                    [&] { GATQuery(graph, {.edge_columns = {.positions = true}}); }));
  EXPECT_THAT(GATQuery(graph, {.label = std::nullopt})(Ids{1}).labels, Each(-1));
}

}  // namespace
}  // namespace gannet::test
