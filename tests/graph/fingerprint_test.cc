// A fingerprint names a graph's content, and nothing else.

#include <set>

#include "gannet/server.h"
#include "graph_engine/build/reshard.h"
#include "tests/support/model_graph.h"

namespace gannet::test {
namespace {

std::string FingerprintOf(const fs::path& folder) { return Graph::Open(folder).Fingerprint(); }

TEST(Fingerprint, IsTheSameForAnyShardingAndOrderOfInput) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const ModelGraph model(seed);
    const fs::path folder = model.Store(1, 0);
    const fs::path copy = NewPath();
    internal::Reshard(folder, copy, {.shards = 2});
    EXPECT_EQ(FingerprintOf(model.Store(3, 1)), FingerprintOf(folder)) << "seed " << seed;
    EXPECT_EQ(FingerprintOf(copy), FingerprintOf(folder)) << "seed " << seed;
  }
}

TEST(Fingerprint, ChangesWithEachPartOfTheContent) {
  struct Parts {
    float value = 1;
    float edge_value = 1;
    NewNode node{.id = 1};
    NewEdge edge{1, 2};
    NodeId trained = 1;
    std::string split = "train";
    std::string column = "x";
  };
  const std::vector<std::function<void(Parts&)>> changes{
      [](Parts&) {},
      [](Parts& parts) { parts.value = 2; },
      [](Parts& parts) { parts.edge_value = 2; },
      [](Parts& parts) { parts.node.type = 1; },
      [](Parts& parts) { parts.node.weight = 2; },
      [](Parts& parts) { parts.edge = {2, 1}; },
      [](Parts& parts) { parts.edge.target = 1; },
      [](Parts& parts) { parts.edge.type = 1; },
      [](Parts& parts) { parts.edge.weight = 2; },
      [](Parts& parts) { parts.edge.created = 5; },
      [](Parts& parts) { parts.edge.removed = 5; },
      [](Parts& parts) { parts.trained = 2; },
      [](Parts& parts) { parts.split = "test"; },
      [](Parts& parts) { parts.column = "y"; }};
  std::set<std::string> seen;
  for (const auto& change : changes) {
    Parts parts;
    change(parts);
    const fs::path folder = NewPath();
    GraphBuilder builder(folder,
                         {.node_features = {{.name = "features", .columns = {{parts.column}}}},
                          .edge_features = {{.name = "features"}}});
    const std::array node_values{FeatureValue::Numbers(0, std::span(&parts.value, 1))};
    const std::array edge_values{FeatureValue::Numbers(0, std::span(&parts.edge_value, 1))};
    parts.node.features = node_values;
    parts.edge.features = edge_values;
    builder.AddNode(parts.node);
    builder.AddNode({.id = 2});
    builder.AddEdge(parts.edge);
    builder.AddToSplit(parts.split, Ids{parts.trained});
    builder.Finish();
    EXPECT_TRUE(seen.insert(FingerprintOf(folder)).second) << "change " << seen.size();
  }
}

// Runs store fingerprints, so this value holds for good.
TEST(Fingerprint, OfAGraphThatStoresNoneIsComputedLocallyOrByItsServers) {
  const fs::path folder = GANNET_TEST_DATA "/graph-v1/named";
  const std::string expected = "2e1b72b3722358cb";
  EXPECT_EQ(FingerprintOf(folder), expected);
  const Server even(folder, {.shards = {0}});
  const Server odd(folder, {.shards = {1}});
  EXPECT_EQ(Graph::Connect({even.address(), odd.address()}).Fingerprint(), expected);
  const fs::path copy = NewPath();
  internal::Reshard(folder, copy, {.shards = 3});
  EXPECT_EQ(FingerprintOf(copy), expected);
}

}  // namespace
}  // namespace gannet::test
