#include "gannet/encoders.h"

#include <algorithm>
#include <limits>
#include <random>

#include "tests/support/helpers.h"

namespace gannet::test {
namespace {

// Node i has a number, a category, and an edge to the next node.
Graph Table(const std::vector<float>& numbers, const std::vector<std::string>& plans = {"a"},
            int shards = 1) {
  const fs::path folder = NewPath();
  GraphBuilder builder(folder,
                       {.shards = shards,
                        .node_features = {{.name = "features", .columns = {{"x"}}, .missing = true},
                                          {.name = "plan",
                                           .kind = FeatureKind::kString,
                                           .columns = {{"plan", 1, ColumnKind::kCategory}}}}});
  const NodeId count = std::ssize(numbers);
  for (NodeId id = 0; id < count; ++id) {
    builder.AddNode({.id = id,
                     .features = std::array{FeatureValue::Numbers(0, std::array{numbers[id]}),
                                            FeatureValue::String(1, plans[id % plans.size()])}});
    builder.AddEdge({.source = id, .target = (id + 1) % count});
  }
  builder.Finish();
  return Graph::Open(folder);
}

std::vector<float> InputsOf(const EncodedGraph& inputs, const Ids& nodes) {
  return Vector(inputs.Sample(nodes, {0}).features);
}

std::vector<float> SkewedNumbers(int seed) {
  std::mt19937 random(seed);
  std::lognormal_distribution<float> skewed(0, static_cast<float>(1 + seed % 4));
  std::vector<float> numbers(200);
  for (float& number : numbers) number = skewed(random);
  return numbers;
}

TEST(Encoders, NumbersGiveTheSameBoundedInputsInAnyUnit) {
  for (int seed = 0; seed < 8; ++seed) {
    std::vector<float> numbers = SkewedNumbers(seed);
    numbers[0] = 1e25F;
    numbers[1] = std::numeric_limits<float>::quiet_NaN();
    const Graph graph = Table(numbers);
    const Ids nodes = Vector(graph.Nodes());
    const std::vector<float> inputs = InputsOf(EncodedGraph::Fit(graph), nodes);
    EXPECT_THAT(inputs, testing::Each(testing::FloatNear(0, 5)));
    for (float& number : numbers) number *= 1000;
    EXPECT_THAT(InputsOf(EncodedGraph::Fit(Table(numbers)), nodes),
                testing::Pointwise(testing::FloatNear(1e-3F), inputs));
  }
}

TEST(Encoders, AreTheSameOnAnyShardsAndAfterSaving) {
  const Graph graph = Table(SkewedNumbers(1), {"a", "b", "c"});
  const EncodedGraph fitted = EncodedGraph::Fit(graph);
  const Graph sharded = Table(SkewedNumbers(1), {"a", "b", "c"}, 3);
  EXPECT_EQ(EncodedGraph::Fit(sharded).encoders().tensors, fitted.encoders().tensors);
  const Batch first = fitted.Sample(Ids{3, 77}, {1, 1}, {5});
  const Batch again = EncodedGraph(sharded, fitted.encoders()).Sample(Ids{3, 77}, {1, 1}, {5});
  EXPECT_EQ(again.nodes, first.nodes);
  EXPECT_EQ(again.features, first.features);
  EXPECT_EQ(again.blocks[0].features, first.blocks[0].features);
}

TEST(Encoders, AnUnseenCategoryIsReadAsARareOne) {
  const std::vector<float> ones(6, 1);
  const EncodedGraph fitted = EncodedGraph::Fit(Table(ones, {"a", "a", "b", "b", "b", "rare"}));
  const EncodedGraph later(Table(ones, {"b", "new"}), fitted.encoders());
  EXPECT_EQ(InputsOf(later, {0}), InputsOf(fitted, {2}));
  EXPECT_EQ(InputsOf(later, {1}), InputsOf(fitted, {5}));
  EXPECT_NE(InputsOf(later, {1}), InputsOf(fitted, {0}));
}

TEST(Encoders, AColumnThatIsLeftOutChangesNothing) {
  const auto inputs = [](int seed, const EncoderOptions& options) {
    return InputsOf(EncodedGraph::Fit(Table(SkewedNumbers(seed), {"a", "b"}), options), {0, 1});
  };
  EXPECT_EQ(inputs(1, {.leave_out = {"x"}}), inputs(2, {.leave_out = {"x"}}));
  EXPECT_NE(inputs(1, {}), inputs(2, {}));
}

TEST(Encoders, ANodeGathersBothWaysAndCanTellThemApart) {
  const Graph ring = Table(SkewedNumbers(0));
  const Batch batch = EncodedGraph::Fit(ring).Sample(Ids{5}, {kAllNeighbors});
  EXPECT_THAT(batch.nodes, ElementsAre(5, 6, 4));
  EXPECT_THAT(batch.blocks[0].features.at(0), ElementsAre(1, 0, 0, 1));
  const EncodedGraph alike = EncodedGraph::Fit(ring, {.directions_apart = false});
  EXPECT_EQ(alike.shape().edge_width, 0);
  EXPECT_EQ(alike.Sample(Ids{5}, {kAllNeighbors}).nodes.size(), 3U);
}

TEST(Encoders, AGraphWithoutTheColumnsOrDamagedEncodersAreRefused) {
  const Graph graph = Table(SkewedNumbers(0), {"a", "b"});
  FittedEncoders fitted = EncodedGraph::Fit(graph).encoders();
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "needs the node column \"x\"",
                    [&] { EncodedGraph(Make({{1, 2}}), fitted); }));
  fitted.tensors.at("nodes_0").resize(3);
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "cannot understand the encoders",
                    [&] { EncodedGraph(graph, fitted); }));
}

}  // namespace
}  // namespace gannet::test
