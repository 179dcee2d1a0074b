// The stored format: damage, versions and size.

#include <cmath>
#include <cstring>

#include "gannet/datasets.h"
#include "graph_engine/build/reshard.h"
#include "graph_engine/store/file_writer.h"
#include "graph_engine/store/manifest.h"
#include "graph_engine/store/stored_file.h"
#include "tests/support/model_graph.h"

namespace gannet::test {
namespace {

using internal::FileHeader;
using internal::FileWriter;
using internal::SectionKind;

void Flip(const fs::path& file, size_t at) {
  std::string bytes = Read(file);
  bytes[at] = static_cast<char>(bytes[at] ^ (1 << at % 8));
  Write(file, bytes);
}

// One shard without features, whose sections `write` supplies.
fs::path Handmade(int64_t nodes, int64_t edges, const std::function<void(FileWriter&)>& write) {
  fs::path folder = NewPath();
  fs::create_directories(folder);
  FileWriter writer(folder / kShard);
  write(writer);
  internal::ShardEntry entry{writer.Finish()};
  entry.tallies[0] = {{0, nodes, 1}};
  entry.tallies[1] = {{0, edges, 1}};
  internal::WriteManifest(
      folder, {.partitioner = {.last_code = static_cast<uint64_t>(nodes - 1)}, .shards = {entry}});
  return folder;
}

void WriteLoop(FileWriter& writer, uint32_t end = 1) {
  writer.Write<uint32_t>({SectionKind::kRowOffsets}, 2, [&](uint64_t i) { return i * end; });
  writer.Write<uint32_t>({SectionKind::kTargets}, 1, [](uint64_t) { return 0; });
}

TEST(Store, VerifyFindsEveryFlippedByte) {
  const fs::path folder = Store({{10, 500, 1, 2, 3, 4}, {500, 90000}});
  for (const fs::path& file : {folder / kShard, folder / "manifest.gannet"}) {
    for (size_t at = 0; at < fs::file_size(file); ++at) {
      Flip(file, at);
      ASSERT_TRUE(Fails(ErrorCode::kDataLoss, file, [&] { VerifyGraph(folder); })) << "at " << at;
      Flip(file, at);
    }
  }
  VerifyGraph(folder);
}

TEST(Store, AQueryOnDamageFailsOrIsRight) {
  const fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = 1000, .edges = 20000, .features = 32, .id_stride = 3});
  const auto ask = [&](NodeId node) {
    const Graph graph = Graph::Open(folder);
    return std::pair(graph.Neighbors({&node, 1}).targets,
                     graph.NodeFeatures({&node, 1}, "features"));
  };
  Dice dice(1);
  int failed = 0;
  for (int round = 0; round < 150; ++round) {
    const NodeId node = 3 * dice.Below(1000);
    const auto truth = ask(node);
    const size_t at = dice.Below(fs::file_size(folder / kShard));
    Flip(folder / kShard, at);
    try {
      EXPECT_EQ(ask(node), truth);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kDataLoss);
      ++failed;
    }
    Flip(folder / kShard, at);
  }
  // Only the blocks that a query touches are checked.
  EXPECT_THAT(failed, testing::AllOf(testing::Gt(10), testing::Lt(140)));
}

// Damage shows what a query reads: a scan of the row would run into it.
TEST(Store, AWeightedDrawWithReplacementDoesNotScanAHub) {
  const fs::path folder = Store(std::vector<NewEdge>(40000, {0, 1, 0, 2}));
  {
    const internal::StoredFile file(folder / kShard);
    for (const internal::SectionId id :
         {ScopedSection(SectionKind::kWeights, internal::Scope::kEdge),
          {SectionKind::kRowCumulative}}) {
      Flip(folder / kShard, sizeof(FileHeader) + file.Find(id)->offset + 20000);
    }
  }
  const Graph graph = Graph::Open(folder);
  EXPECT_THAT(graph.SampleNeighbors(Ids{0}, {1, Strategy::kWeightedWithReplacement}).targets,
              ElementsAre(1));
  EXPECT_TRUE(Fails(ErrorCode::kDataLoss, "checksum",
                    [&] { graph.SampleNeighbors(Ids{0}, {1, Strategy::kWeighted}); }));
}

TEST(Store, TruncatedMissingAndForeignFilesAreRefusedOnOpening) {
  const fs::path folder = Store({{1, 2}, {2, 3}}, 2);
  const std::string whole = Read(folder / kShard);
  const auto open = [&] { Graph::Open(folder); };
  for (size_t size = 0; size < whole.size(); size += 7) {
    Write(folder / kShard, whole.substr(0, size));
    ASSERT_TRUE(Fails(ErrorCode::kDataLoss, kShard, open));
  }
  Write(folder / kShard, Read(Store({{1, 3}, {2, 3}}, 2) / kShard));
  EXPECT_TRUE(Fails(ErrorCode::kDataLoss, "another graph", open));
  fs::remove(folder / kShard);
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, kShard, open));
  fs::remove(folder / "manifest.gannet");
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, "it has no manifest.gannet", open));
  fs::remove_all(folder);
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, "no such folder", open));
}

TEST(Store, WrongOffsetsUnderRightChecksumsStayInBounds) {
  const Graph graph =
      Graph::Open(Handmade(1, 1, [](FileWriter& writer) { WriteLoop(writer, 1U << 30); }));
  EXPECT_TRUE(Fails(ErrorCode::kDataLoss, "misplaced", [&] { graph.Neighbors(Ids{0}); }));
}

TEST(Store, AnUnknownSectionIsSkippedUnlessRequired) {
  const auto with_flags = [](uint32_t flags) {
    return Handmade(1, 1, [&](FileWriter& writer) {
      writer.Begin({SectionKind{900}}, 3, flags);
      writer.AppendZeros(30);
      WriteLoop(writer);
    });
  };
  EXPECT_THAT(Graph::Open(with_flags(0)).Neighbors(Ids{0}).targets, ElementsAre(0));
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "kind 900",
                    [&] { Graph::Open(with_flags(internal::kSectionRequired)); }));
}

TEST(Store, ANewerVersionIsRefused) {
  const fs::path folder = Store({{1, 2}});
  std::string bytes = Read(folder / "manifest.gannet");
  FileHeader header{};
  std::memcpy(&header, bytes.data(), sizeof(header));
  ++header.version;
  header.digest = header.ComputeDigest();
  std::memcpy(bytes.data(), &header, sizeof(header));
  Write(folder / "manifest.gannet", bytes);
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "upgrade", [&] { Graph::Open(folder); }));
}

// The file is 16 GiB long, but nearly all of it is a hole.
TEST(Store, OffsetsGoBeyondFourBillionEdges) {
  constexpr int64_t kHub = (int64_t{1} << 32) + 5;
  const Graph graph = Graph::Open(Handmade(3, kHub + 2, [](FileWriter& writer) {
    const std::vector<int64_t> offsets{0, kHub, kHub + 2, kHub + 2};
    const std::vector<uint32_t> last{2, 1};
    writer.WriteIndices({SectionKind::kRowOffsets}, 4, kHub + 2,
                        [&](uint64_t i) { return offsets[i]; });
    writer.Begin({SectionKind::kTargets}, 4);
    writer.AppendZeros(4 * kHub);
    writer.Append(std::as_bytes(std::span(last)));
  }));
  EXPECT_THAT(graph.Degrees(Ids{0, 1, 2}), ElementsAre(kHub, 2, 0));
  EXPECT_THAT(graph.Neighbors(Ids{1}).targets, ElementsAre(2, 1));
  const NeighborRows rows =
      graph.SampleNeighbors(Ids{0}, {.fanout = 20, .columns = {.positions = true}});
  EXPECT_THAT(rows.targets, testing::Each(0));
  EXPECT_THAT(rows.positions, testing::Contains(testing::Gt(INT32_MAX)));
}

TEST(Store, APlainEdgeTakesFourBytes) {
  const auto bytes_with = [](int64_t degree) {
    std::vector<NewEdge> edges;
    edges.reserve(100 * degree);
    for (int64_t i = 0; i < 100 * degree; ++i)
      edges.push_back({i % 100 * 40000000, i / 100 * 40000000});
    return static_cast<double>(fs::file_size(Store(edges) / kShard));
  };
  EXPECT_NEAR((bytes_with(90) - bytes_with(10)) / 8000, 4, 0.02);
}

// tests/data/graph-v1 was written by format version 1, and must open like this for good.
TEST(Store, OpensTheGraphOfVersionOne) {
  const fs::path folder = fs::path(GANNET_TEST_DATA) / "graph-v1";
  VerifyGraph(folder / "named");
  const Graph graph = Graph::Open(folder / "named");
  const Array<NodeId> nodes = graph.Ids(std::vector<std::string>{"7", "007", "émile"});
  EXPECT_THAT(nodes, ElementsAre(1, 0, 2));
  EXPECT_THAT(graph.Nodes("train"), ElementsAre(0, 2));
  EXPECT_THAT(graph.NodeTypes(nodes), ElementsAre(3, 0, 0));
  EXPECT_THAT(graph.NodeWeights(nodes), ElementsAre(0.5, 1, 1));
  EXPECT_THAT(graph.NodeFeatureInfo("label").classes, ElementsAre("no", "yes"));
  EXPECT_THAT(graph.NodeFeatures<int>(nodes, "label"), ElementsAre(-1, 1, -1));
  EXPECT_THAT(graph.NodeFeatures(nodes, "features"), ElementsAre(0, 0, 0, 1.5, 0, -2, 0, 0, 0));
  EXPECT_THAT(graph.NodeFeatures(Ids{1, 1, 1}, "score", Ids{4, 5, 9}), ElementsAre(0, 10, 20));

  const NeighborRows rows = graph.Neighbors(Ids{0}, {}, {true, true, true, true});
  EXPECT_THAT(rows.targets, ElementsAre(2, 1));
  EXPECT_THAT(rows.types, ElementsAre(0, 2));
  EXPECT_THAT(rows.weights, ElementsAre(1, 4));
  EXPECT_THAT(rows.created, ElementsAre(kAlways, 10));
  EXPECT_THAT(rows.removed, ElementsAre(kNever, 15));
  std::vector<std::string> notes;
  graph.ReadEdgeFeatures(std::vector<EdgeId>{{0, 1}, {0, 0}}, {{"note", &notes}});
  EXPECT_THAT(notes, ElementsAre("cites", ""));
  EXPECT_THAT(
      graph.SampleNeighbors(Ids{0}, {1, Strategy::kWeightedWithReplacement, {}, {{2}}}).targets,
      ElementsAre(1));
  EXPECT_THAT(graph.SampleEdges({1, Strategy::kWeightedWithReplacement, {2}}).targets,
              ElementsAre(1));

  const Graph gaps = Graph::Open(folder / "gaps");
  EXPECT_THAT(gaps.Nodes(), ElementsAre(INT64_MIN, 10, 500, INT64_MAX));
  EXPECT_THAT(gaps.Neighbors(gaps.Nodes()).targets, ElementsAre(INT64_MAX, 500, 10));
}

// Likewise for format version 2.
TEST(Store, OpensTheGraphOfVersionTwo) {
  using testing::IsNan;
  const fs::path folder = fs::path(GANNET_TEST_DATA) / "graph-v2" / "shop";
  VerifyGraph(folder);
  const Graph graph = Graph::Open(folder);
  const Array<NodeId> nodes = graph.Ids(std::vector<std::string>{"user:1", "user:2", "item:1"});
  EXPECT_THAT(graph.NodeTypes(nodes), ElementsAre(2, 2, 0));
  EXPECT_THAT(graph.NodeFeatures(nodes, "user:features"), ElementsAre(30, IsNan(), IsNan()));
  EXPECT_THAT(graph.NodeFeatures(nodes, "item:features"), ElementsAre(0, 0, 0, 0, 1, 2));
  EXPECT_THAT(graph.NodeFeatures(nodes, "label"), ElementsAre(0.5, IsNan(), IsNan()));
  EXPECT_THAT(graph.NodeFeatures<Time>(nodes, "time"), ElementsAre(5, 7, kAlways));
  EXPECT_THAT(graph.NodeFeatures<Time>(nodes, "user:joined"),
              ElementsAre(1705104000, kAlways, kAlways));
  std::vector<std::string> tags;
  graph.ReadNodeFeatures(nodes, {{"user:tags", &tags}});
  EXPECT_THAT(tags, ElementsAre("a|b", "b", ""));
  EXPECT_THAT(graph.NodeFeatureInfo("user:tags").columns,
              ElementsAre(ColumnInfo{"tags", 1, ColumnKind::kSet}));

  const std::vector<EdgeId> edges{{nodes[0], 0}, {nodes[0], 1}, {nodes[2], 0}};
  std::array<float, 3> stars{};
  std::array<int, 3> labels{};
  std::array<int, 3> splits{};
  graph.ReadEdgeFeatures(edges, {{"rates:features", stars}, {"label", labels}, {"split", splits}});
  EXPECT_THAT(stars, ElementsAre(4, IsNan(), IsNan()));
  EXPECT_THAT(labels, ElementsAre(1, 0, -1));
  EXPECT_THAT(splits, ElementsAre(0, 2, -1));
  EXPECT_THAT(graph.info().edge_type_ends, ElementsAre(EdgeEnds{0, 1}, EdgeEnds{2, 0}));
  EXPECT_EQ(graph.info().edge_splits.at("test"), 1);

  const fs::path copy = NewPath();
  internal::Reshard(folder, copy, {});
  EXPECT_EQ(Graph::Open(copy).Fingerprint(), "9e46f599ceb2c3fe");
}

TEST(Store, TakesMissingNumbersAndTypedFeaturesOnlyAsDeclared) {
  GraphBuilder builder(
      NewPath(),
      {.node_features = {{.name = "whole"}, {.name = "gaps", .missing = true, .types = {1}}}});
  const std::array gap{std::nanf("")};
  const auto add = [&](int feature, TypeId type) {
    const std::array values{FeatureValue::Numbers(feature, gap)};
    builder.AddNode({.type = type, .features = values});
  };
  EXPECT_THAT([&] { add(0, 1); }, testing::ThrowsMessage<Error>(HasSubstr("`missing`")));
  EXPECT_THAT([&] { add(1, 0); }, testing::ThrowsMessage<Error>(HasSubstr("not for the type 0")));
  add(1, 1);
  builder.Finish();
}

}  // namespace
}  // namespace gannet::test
