// Several tables of nodes and relations, each with ids and columns of its own.

#include <random>
#include <set>

#include "base/fail.h"
#include "graph_engine/build/reshard.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using internal::Text;
using testing::IsNan;

Files Shop() {
  return {{"nodes user", "id,age,plan,label\n1,30,free,a\n2,,pro,b\n3,41,free,a\n"},
          {"nodes item", "item_id,price,size\n1,9.5,2\n2,0.5,3\n"},
          {"edges user:rates:item", "item,user,stars,split\n1,1,4,train\n2,1,3,test\n1,2,5,\n"},
          {"edges item:from:maker", "item_id,maker_id,share\n1,1,0.5\n2,1,1\n"}};
}

TEST(NodeTypes, EachHasItsOwnIdsAndColumns) {
  const Imported shop = ImportTables(Shop());
  const GraphInfo& info = shop.graph.info();
  EXPECT_THAT(shop.Split("all"),
              ElementsAre("item:1", "item:2", "maker:1", "user:1", "user:2", "user:3"));
  EXPECT_THAT(info.node_type_names, ElementsAre("item", "maker", "user"));
  EXPECT_THAT(shop.graph.NodeTypes(shop.graph.Nodes()), ElementsAre(0, 0, 1, 2, 2, 2));
  EXPECT_THAT(info.edge_type_names, ElementsAre("from", "rates"));
  EXPECT_THAT(info.edge_type_ends, ElementsAre(EdgeEnds{0, 1}, EdgeEnds{2, 0}));
  // The header has the item first, and its names outrank their places.
  EXPECT_THAT(shop.NeighborsOf("user:1"), ElementsAre("item:1", "item:2"));

  EXPECT_THAT(shop.Features({"item:2", "user:1"}, "item:features"), ElementsAre(0.5, 3, 0, 0));
  EXPECT_THAT(shop.Features({"user:1", "user:2"}, "user:features"), ElementsAre(30, IsNan()));
  EXPECT_THAT(shop.Strings({"user:2", "item:1"}, "user:plan"), ElementsAre("pro", ""));
  EXPECT_THAT(shop.Features({"user:2", "item:1"}, "label"), ElementsAre(1, -1));
  EXPECT_THAT(shop.EdgeValues("user:1", "rates:features"), ElementsAre(4, 3));
  EXPECT_THAT(shop.EdgeValues("item:1", "from:features"), ElementsAre(0.5));
  EXPECT_THAT(shop.EdgeValues("user:1", "split"), ElementsAre(0, 2));
  EXPECT_THAT(shop.EdgeValues("user:2", "split"), ElementsAre(-1));
  EXPECT_EQ(info.edge_splits,
            (std::map<std::string, int64_t>{{"train", 1}, {"val", 0}, {"test", 1}}));
}

TEST(NodeTypes, UndirectedAddsEachRelationsReverse) {
  const Imported shop = ImportTables(Shop(), {.build = {.rules = {.undirected = true}}});
  EXPECT_THAT(shop.NeighborsOf("item:1"), ElementsAre("maker:1", "user:1", "user:2"));
  EXPECT_THAT(shop.EdgeValues("item:1", "rates:features"), ElementsAre(0, 4, 5));
  const Imported reversed = ImportTables(Shop(), {.build = {.rules = {.reverse = true}}});
  EXPECT_EQ(reversed.graph.info().edge_type_ends[1], (EdgeEnds{0, 2}));
}

// Against a naive model. The types' names make their ranges come in another order than their
// numbers.
TEST(NodeTypes, GiveOneGraphOnAnyShardsAndAfterACopy) {
  const Names types{"a", "a1", "b"};
  for (unsigned seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Files files;
    std::map<std::string, float> values;
    std::map<std::string, std::multiset<std::string>> neighbors;
    for (size_t t = 0; t < types.size(); ++t) {
      const std::string& type = types[t];
      const std::string& next = types[(t + 1) % types.size()];
      std::string& nodes = files["nodes " + type] = "id,x\n";
      std::string& edges = files[Text("edges ", type, ":to:", next)] = "source,target,x\n";
      for (int id = 0; id < 12; ++id) {
        nodes += Text(id, ",", values[Text(type, ":", id)] = static_cast<float>(1 + random() % 99),
                      "\n");
        const auto source = random() % 12;
        edges += Text(source, ",", id, ",", id, "\n");
        neighbors[Text(type, ":", source)].insert(Text(next, ":", id));
      }
    }
    const Imported whole = ImportTables(files);
    const Imported sharded = ImportTables(files, {.build = {.shards = 5, .memory = 4096}});
    EXPECT_EQ(sharded.graph.Fingerprint(), whole.graph.Fingerprint());
    EXPECT_THAT(whole.graph.info().edge_type_names, ElementsAre("a1:to:b", "a:to:a1", "b:to:a"));
    for (const auto& [node, value] : values) {
      const std::string type = node.substr(0, node.find(':'));
      EXPECT_EQ(types[sharded.graph.NodeTypes(sharded.graph.Ids(Names{node}))[0]], type);
      for (const std::string& other : types) {
        EXPECT_THAT(sharded.Features({node}, other + ":features"),
                    ElementsAre(other == type ? value : 0));
      }
      EXPECT_THAT(sharded.NeighborsOf(node), testing::ElementsAreArray(neighbors[node]));
    }
    const fs::path copy = NewPath();
    internal::Reshard(sharded.folder, copy, {});
    EXPECT_EQ(Graph::Open(copy).info().identity, whole.identity());
  }
}

TEST(NodeTypes, TakeNoSpaceForEachOthersFeatures) {
  std::string wide = "0.5";
  for (int i = 0; i < 999; ++i) wide += ",1.5";
  std::string edges = "source,target\n";
  for (int item = 0; item < 2000; ++item) edges += Text("0,", item, "\n");
  const Imported imported =
      ImportTables({{"features user", wide + "\n"}, {"edges user:has:item", edges}});
  EXPECT_EQ(imported.Features({"user:0"}, "user:features").size(), 1000);
  EXPECT_LT(fs::file_size(imported.folder / "shard-0000.gannet"), 100'000);
}

TEST(NodeTypes, OneTypeKeepsItsIdsAsTheyAre) {
  const Imported imported = ImportTables({{"nodes", "id,x\n1,5\n2,6\n"},
                                          {"edges user:trusts:user", "a,b\n1,2\n"},
                                          {"edges user:blocks:user", "a,b\n2,1\n"}});
  EXPECT_FALSE(imported.graph.info().named);
  EXPECT_THAT(imported.graph.info().edge_type_names, ElementsAre("blocks", "trusts"));
  EXPECT_THAT(imported.Features({"2"}), ElementsAre(6));
}

TEST(NodeTypes, APathThatExistsIsAPath) {
  const fs::path folder = Folder({{"year=2024.csv", "1,2\n"}});
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  ImportOptions options;
  options.tables[0] = {"year=2024.csv"};
  EXPECT_EQ(ImportPath({}, options).graph.info().nodes, 2);
  options.tables[0] = {"year=2025.csv"};
  EXPECT_TRUE(
      Refused([&] { ImportPath({}, options); }, {"no file", "SOURCE:RELATION:TARGET=FILE"}));
  fs::current_path(before);
}

TEST(NodeTypes, PartsOfANodeTableMayLackColumns) {
  const Imported imported = ImportTables(
      {{"edges", "1,2\n"}, {"nodes-1", "id,x\n1,5\n"}, {"nodes-2", "label,id,y\nb,2,7\na,3,8\n"}});
  EXPECT_THAT(imported.Features({"1", "2"}), ElementsAre(5, IsNan(), IsNan(), 7));
  EXPECT_THAT(imported.Features({"1", "2"}, "label"), ElementsAre(-1, 1));
  EXPECT_TRUE(Refused(
      {{"edges", "1,2\n"}, {"nodes-1", "user_id,x\n1,5\n"}, {"nodes-2", "item_id,x\n2,5\n"}},
      {"nodes-2", "--nodes TYPE=FILE"}));
}

TEST(NodeTypes, WhatIsLeftUnsaidIsRefused) {
  Files files = Shop();
  files["edges user:likes:item"] = "source,target\n3,3\n";
  EXPECT_TRUE(Refused(files, {"\"item:3\"", "--missing-nodes"}));
  files = Shop();
  files["nodes"] = "id\n9\n";
  EXPECT_TRUE(Refused(files, {"--nodes TYPE=FILE"}));
  files = Shop();
  files["nodes item"] = "id,label\n1,x\n2,y\n";
  EXPECT_TRUE(Refused(files, {"--label-column TYPE=COLUMN"}));
  const Imported chosen = ImportTables(files, {.columns = {{Role::kLabel, {"item=label"}}}});
  EXPECT_THAT(chosen.classes(), ElementsAre("x", "y"));
  EXPECT_TRUE(chosen.graph.NodeFeatureInfo("user:label").withheld);
}

TEST(NodeTypes, UserOneIsNeverItemOne) {
  const std::string rows = "1,1,4\n1,2,3\n2,1,5\n3,2,1\n";
  const Imported ratings = ImportFile("ratings.csv", "userId,itemId,rating\n" + rows);
  EXPECT_THAT(ratings.Split("all"), ElementsAre("item:1", "item:2", "user:1", "user:2", "user:3"));
  EXPECT_EQ(ImportFile("r.csv", ":START_ID(A),:END_ID(B),x:int\n" + rows).graph.info().nodes, 5);

  for (const char* one_kind :
       {"user,friend", "payer,payee", "worker_a,worker_b", "a,b", "caller,callee"}) {
    EXPECT_EQ(ImportTables({{"edges", Text(one_kind, ",x\n", rows)}}).graph.info().nodes, 3)
        << one_kind;
  }
  const std::string unknown = "bee,flower,visits\n" + rows;
  EXPECT_TRUE(Refused({{"edges", unknown}}, {"--edges bee:to:flower=", "--edges node:to:node="}));
  EXPECT_EQ(ImportTables({{"edges bee:to:flower", unknown}}).graph.info().nodes, 5);
  EXPECT_EQ(ImportTables({{"edges node:to:node", unknown}}).graph.info().nodes, 3);
  EXPECT_EQ(ImportTables({{"edges", "bee,flower\n1,8\n2,9\n"}}).graph.info().nodes, 4);

  // No flag about missing nodes joins them either.
  const Files papers{{"edges", "paper,author,x\n" + rows}, {"nodes", "id,label\n1,a\n2,b\n"}};
  for (const MissingNodes rule :
       {MissingNodes::kError, MissingNodes::kCreate, MissingNodes::kDrop}) {
    EXPECT_TRUE(Refused(papers, {"two types", "--edges paper:to:author="},
                        {.build = {.rules = {.missing_nodes = rule}}}));
  }
}

TEST(NodeTypes, RealTablesImportToTheirPublishedCounts) {
  SKIP_WITHOUT_SAMPLES();
  const auto file = [](const char* types, const char* name) {
    return types + (Samples() / name).string();
  };
  ImportOptions options;
  options.tables = {
      {{file("author:writes:paper=", "dblp/paper-author.csv.gz"),
        file("paper:has:term=", "dblp/paper-term.csv.gz"),
        file("paper:in:venue=", "dblp/paper-venue.csv.gz")},
       {file("author=", "dblp/authors.csv")},
       {file("author=", "dblp/author-words.npz"), file("paper=", "dblp/paper-words.npz"),
        file("term=", "dblp/term-vectors.npy")}}};
  const GraphInfo dblp = ImportPath({}, options).graph.info();
  EXPECT_EQ(dblp.nodes_by_type,
            (std::map<TypeId, int64_t>{{0, 4057}, {1, 14328}, {2, 7723}, {3, 20}}));
  EXPECT_EQ(dblp.edges, 119783);

  const GraphInfo lastfm =
      ImportPath(Samples() / "links/lastfm.csv.gz", {.structural_features = false}).graph.info();
  EXPECT_EQ(lastfm.nodes_by_type, (std::map<TypeId, int64_t>{{0, 17632}, {1, 1892}}));
  EXPECT_EQ(lastfm.edges, 92834);

  const Imported counties =
      ImportPath(Samples() / "counties", {.columns = {{Role::kLabel, {"income"}}}});
  EXPECT_EQ(counties.graph.info().nodes, 3234);
  EXPECT_EQ(counties.graph.info().edges, 9483);
  EXPECT_THAT(counties.Features({"1001"}, "label"), ElementsAre(51441));
}

}  // namespace
}  // namespace gannet::test
