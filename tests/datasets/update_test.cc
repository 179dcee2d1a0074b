// `gannet import --base`.

#include <random>
#include <set>

#include "tests/datasets/importing.h"
#include "tests/support/programs.h"

namespace gannet::test {
namespace {

using internal::Text;

// A file whose name starts with "remove-nodes" or "remove-edges" goes to that flag.
Imported Updated(const fs::path& base, const Files& files, ImportOptions options = {}) {
  options.base = base;
  if (options.build.shards == 1) options.build.shards = 0;
  const fs::path folder = Folder(files);
  for (const auto& [name, content] : files) {
    const size_t space = name.find(' ');
    const std::string types = space == std::string::npos ? "" : name.substr(space + 1) + "=";
    const std::string path = types + (folder / name).string();
    if (name.starts_with("remove-nodes")) options.removed_nodes.emplace_back(path);
    if (name.starts_with("remove-edges")) options.removed_edges.emplace_back(path);
  }
  return ImportTables(files, options);
}

testing::AssertionResult UpdateRefused(const Imported& old, const Files& files, const Names& parts,
                                       const ImportOptions& options = {}) {
  return Refused([&] { Updated(old.folder, files, options); }, parts);
}

// Tables that change at random. Each bit of the seed turns one trait on.
class ChangingTables {
 public:
  explicit ChangingTables(unsigned seed) : traits_(seed * 37), random_(seed) {
    for (int i = 0; i < 60; ++i) nodes_[next_id_++] = NodeCells();
    for (int i = 0; i < 200; ++i) AddEdge();
  }

  ImportOptions Options() const {
    return {.build = {.shards = Has(kSharded) ? 3 : 1,
                      .rules = {.reverse = Has(kReversed), .undirected = Has(kUndirected)}}};
  }

  Files All() const {
    Files files{{"edges", EdgeHeader()}};
    for (const auto& [key, cells] : edges_) files["edges"] += EdgeKey(key) + cells + "\n";
    if (Has(kNoNodeTable)) return files;
    files["nodes"] = kNodeHeader;
    for (const auto& [id, cells] : nodes_) files["nodes"] += Name(id) + cells + "\n";
    return files;
  }

  // Changes the tables, and gives the files that say how.
  Files Change() {
    Files files{{"remove-nodes", "id\n"},
                {"remove-edges", "source,target" + KeyHeader() + "\n"},
                {"nodes", kNodeHeader},
                {"edges", EdgeHeader()}};
    for (int i = 0; i < 15; ++i) {
      const auto edge = std::next(edges_.begin(), Below(edges_.size()));
      files["remove-edges"] += EdgeKey(edge->first) + "\n";
      edges_.erase(edge);
    }
    for (int i = 0; i < 3; ++i) {
      const int id = std::get<0>(std::next(edges_.begin(), Below(edges_.size()))->first);
      files["remove-nodes"] += Name(id) + "\n";
      nodes_.erase(id);
      std::erase_if(edges_, [&](const auto& edge) {
        return std::get<0>(edge.first) == id || std::get<1>(edge.first) == id;
      });
    }
    for (const int id : std::set{AnyNode(), AnyNode(), next_id_++, next_id_++}) {
      files["nodes"] += Name(id) + (nodes_[id] = NodeCells()) + "\n";
    }
    for (int i = 0; i < 20; ++i) files["edges"] += AddEdge();
    if (Has(kNoNodeTable)) files.erase("nodes");
    return files;
  }

 private:
  enum Trait : uint8_t {
    kNamed,
    kUndirected,
    kSharded,
    kTyped,
    kTimed,
    kValued,
    kReversed,
    kNoNodeTable
  };
  using Key = std::tuple<int, int, int, int>;  // The ends, the type and the time.
  static constexpr const char* kNodeHeader = "id,age,city,score,label,split\n";

  bool Has(Trait trait) const { return (traits_ >> trait & 1) != 0; }
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  int AnyNode() { return std::next(nodes_.begin(), Below(nodes_.size()))->first; }
  std::string Name(int id) const { return Text(Has(kNamed) ? "n" : "", id); }

  std::string NodeCells() {
    const std::array splits{"train", "val", "test"};
    const std::string score = Below(40) == 0 ? "" : Text(Below(1000), ".5");
    return Text(",", Below(90), ",city ", Below(4), ",", score, ",class ", Below(3), ",",
                splits.at(Below(3)));
  }

  std::string KeyHeader() const {
    return Text(Has(kTyped) ? ",type" : "", Has(kTimed) ? ",time" : "");
  }
  std::string EdgeHeader() const {
    return Text("source,target", KeyHeader(), Has(kValued) ? ",weight,amount,channel" : "", "\n");
  }
  std::string EdgeKey(const Key& key) const {
    const auto [source, target, type, time] = key;
    return Text(Name(source), ",", Name(target), Has(kTyped) ? Text(",kind ", type) : "",
                Has(kTimed) ? Text(",", time) : "");
  }

  std::string AddEdge() {
    while (true) {
      Key key{AnyNode(), AnyNode(), Has(kTyped) ? Below(3) : 0, Has(kTimed) ? Below(4) : 0};
      if (Has(kUndirected) && std::get<0>(key) > std::get<1>(key)) continue;
      const std::string cells =
          Has(kValued) ? Text(",", 1 + Below(5), ",", Below(99), ",way ", Below(3)) : "";
      if (edges_.emplace(key, cells).second) return EdgeKey(key) + cells + "\n";
    }
  }

  unsigned traits_;
  std::mt19937 random_;
  int next_id_ = 0;
  std::map<int, std::string> nodes_;
  std::map<Key, std::string> edges_;
};

TEST(Update, EqualsAFullImportOfTheSameRows) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    ChangingTables tables(seed);
    Imported graph = ImportTables(tables.All(), tables.Options());
    for (int day = 0; day < 2; ++day) {
      graph = Updated(graph.folder, tables.Change());
      ASSERT_EQ(graph.identity(), ImportTables(tables.All(), tables.Options()).identity())
          << "seed " << seed << ", day " << day << "\n"
          << graph.summary;
    }
  }
}

const Files kAccounts{{"nodes",
                       "id,age,score,zip,label\n1,30,0.5,A1,ham\n2,40,1.5,B2,spam\n3,50,2.5,A1,"
                       "ham\n4,60,3.5,B2,spam\n"},
                      {"edges", "source,target,weight,time\n1,2,2,10\n2,3,3,20\n3,4,4,30\n"}};

TEST(Update, ATableChangesOnlyTheColumnsThatItHas) {
  const Imported old = ImportTables(kAccounts);
  const Imported next = Updated(old.folder, {{"nodes", "id,score,zip\n2,9,777\n5,7,777\n"},
                                             {"labels", "id,label\n5,eggs\n1,spam\n"}});
  EXPECT_THAT(next.Features({"1", "2", "5"}), ElementsAre(30, 0.5, 40, 9, testing::IsNan(), 7));
  EXPECT_THAT(next.Strings({"1", "2", "5"}, "zip"), ElementsAre("A1", "777", "777"));
  EXPECT_THAT(next.classes(), ElementsAre("eggs", "ham", "spam"));
  EXPECT_THAT(next.Features({"1", "2", "3", "5"}, "label"), ElementsAre(2, 2, 1, 0));
  EXPECT_THAT(next.summary, HasSubstr("new class \"eggs\""));
  EXPECT_THAT(Updated(next.folder, {{"remove-nodes", "5\n"}}).classes(),
              ElementsAre("ham", "spam"));
}

TEST(Update, OldNodesKeepTheirSplitAndNewOnesAreDrawn) {
  const auto rows = [](int first, int end) {
    std::string text = "id,x,label\n";
    for (int id = first; id < end; ++id)
      text += Text(2 * id + first / 100, ",", id % 7, ",", id % 2, "\n");
    return text;
  };
  const Imported old = ImportTables({{"nodes", rows(0, 100)}, {"edges", "source,target\n0,2\n"}});
  const Imported next = Updated(old.folder, {{"nodes", rows(100, 1100)}});
  std::map<std::string, int> added;
  for (const char* split : {"train", "val", "test"}) {
    EXPECT_THAT(next.Split(split), testing::IsSupersetOf(old.Split(split)));
    added[split] = static_cast<int>(next.Split(split).size() - old.Split(split).size());
  }
  EXPECT_TRUE(Distributed(added, {{"train", 0.6}, {"val", 0.2}, {"test", 0.2}}, 1000));
}

TEST(Update, ReadsItsTablesWithTheFlagsOfTheOldGraph) {
  ImportOptions flags{.columns = {{Role::kSource, {"payer"}}, {Role::kTarget, {"payee"}}},
                      .time_format = "%d/%m/%Y"};
  const std::string header = "payee,payer,date\n";
  const Imported old = ImportTables({{"edges", header + "a,b,01/02/2024\n"}}, flags);
  const Imported next = Updated(old.folder, {{"edges", header + "c,a,03/04/2024\n"}});
  EXPECT_EQ(
      next.identity(),
      ImportTables({{"edges", header + "a,b,01/02/2024\nc,a,03/04/2024\n"}}, flags).identity());
}

TEST(Update, ANameTurnsTheIdsIntoNames) {
  const std::string edges = "source,target\n1,2\n1,10\n10,9\n";
  const Imported next = Updated(ImportTables({{"edges", edges}}).folder,
                                {{"edges", "source,target\n1,ann\nbob,2\n"}});
  EXPECT_EQ(next.identity(),
            ImportTables({{"edges", edges + "1,ann\nbob,2\n"}}, {.text_ids = true}).identity());
}

TEST(Update, ChangesAnEdge) {
  const Files row{{"edges", "source,target,weight,time\n1,2,7,10\n"}};
  const auto weights = [](const Imported& graph, NodeId node) {
    return Vector(graph.graph.Neighbors(Ids{node}, {}, {.weights = true}).weights);
  };
  const Imported undirected = ImportTables(kAccounts, {.build = {.rules = {.undirected = true}}});
  EXPECT_THAT(weights(Updated(undirected.folder, row), 2), ElementsAre(7, 3));

  const Imported directed = ImportTables(kAccounts);
  const Imported twice = Updated(directed.folder, row);
  EXPECT_THAT(weights(twice, 1), ElementsAre(2, 7));
  EXPECT_THAT(twice.summary, HasSubstr("list it in --remove-edges too"));
  EXPECT_THAT(weights(Updated(directed.folder, {*row.begin(), {"remove-edges", "1,2\n"}}), 1),
              ElementsAre(7));

  const Imported summed = ImportTables(kAccounts, {.build = {.rules = {.merge = Merge::kSum}}});
  EXPECT_THAT(weights(Updated(summed.folder, row), 1), ElementsAre(9));
}

TEST(Update, KeepsSeveralTypesApart) {
  Files all{{"nodes user", "id,age\n1,30\n2,40\n"},
            {"edges user:rates:item", "user,item,stars\n1,1,5\n2,1,3\n2,2,4\n"},
            {"edges user:knows:user", "source,target\n1,2\n"}};
  const ImportOptions undirected{.build = {.rules = {.undirected = true}}};
  const Imported old = ImportTables(all, undirected);
  const Imported next = Updated(old.folder, {{"nodes user", "id,age\n3,50\n"},
                                             {"edges user:rates:item", "user,item,stars\n3,7,1\n"},
                                             {"edges user:buys:item", "user,item\n1,7\n"},
                                             {"remove-nodes item", "id\n2\n"}});
  all["nodes user"] += "3,50\n";
  all["edges user:rates:item"] = "user,item,stars\n1,1,5\n2,1,3\n3,7,1\n";
  all["edges user:buys:item"] = "user,item\n1,7\n";
  EXPECT_EQ(next.graph.Fingerprint(), ImportTables(all, undirected).graph.Fingerprint());
  EXPECT_EQ(next.graph.info().edge_type_ends.size(), 3);
  EXPECT_TRUE(UpdateRefused(old, {{"nodes shop", "id\n1\n"}}, {"no nodes of the type \"shop\""}));
  EXPECT_TRUE(
      UpdateRefused(old, {{"edges item:rates:user", "a,b\n1,1\n"}}, {"leads from \"user\""}));
  EXPECT_TRUE(UpdateRefused(old, {{"edges", "user,item\n1,2\n"}}, {"several types of edge"}));
}

TEST(Update, ScalesNewRowsAsTheOldOnes) {
  const Files row{{"nodes", "id,score,age\n5,1.5,40\n"}};
  for (const auto how : {internal::Normalize::kRow, internal::Normalize::kColumn}) {
    const Imported old = ImportTables(kAccounts, {.normalize = how});
    EXPECT_EQ(Updated(old.folder, row).Features({"5", "1"}), old.Features({"2", "1"}));
  }
}

TEST(Update, OpensEveryStoredVersion) {
  for (const char* name : {"/graph-v1/named", "/graph-v1/gaps", "/graph-v2/shop"}) {
    const fs::path folder = GANNET_TEST_DATA + std::string(name);
    const Graph old = Graph::Open(folder);
    const Names names = old.Names(old.Nodes());
    const Imported next = Updated(folder, {{"remove-nodes", "id\n" + names.back() + "\n"}});
    EXPECT_THAT(next.graph.Names(next.graph.Nodes()),
                ElementsAreArray(names.data(), names.size() - 1))
        << name;
    EXPECT_EQ(next.graph.info().shards, old.info().shards);
    EXPECT_EQ(next.graph.info().node_features.size(), old.info().node_features.size());
  }
}

TEST(Update, RefusesWhatWouldGiveAWrongGraph) {
  const Imported old = ImportTables(kAccounts);
  EXPECT_TRUE(UpdateRefused(old, {{"nodes", "id,aeg,score\n5,1,2\n"}}, {"no column \"aeg\""}));
  EXPECT_TRUE(UpdateRefused(old, {{"nodes", "id,town\n5,Rome\n"}}, {"no column \"town\""}));
  EXPECT_TRUE(UpdateRefused(old, {{"nodes", "id,age\n5,old\n"}}, {"line 2", "\"old\""}));
  EXPECT_TRUE(UpdateRefused(old, {{"nodes", "age,score\n5,1\n6,2\n"}}, {"has no ids"}));
  EXPECT_TRUE(UpdateRefused(old, {{"edges", "source,target,weight\n1,3,1\n"}}, {"have times"}));
  EXPECT_TRUE(UpdateRefused(old, {{"edges", "source,target,time\n1,3,1\n"}}, {"have weights"}));
  const Files to_four{{"edges", "source,target,weight,time\n1,4,1,1\n"}, {"remove-nodes", "4\n"}};
  EXPECT_TRUE(UpdateRefused(old, to_four, {"line 2", "names node 4"}));
  EXPECT_TRUE(UpdateRefused(old, {{"remove-nodes", "id\n1\n9\n"}}, {"line 3", "no node \"9\""}));
  EXPECT_TRUE(
      UpdateRefused(old, {{"remove-edges", "source,target\n2,1\n"}}, {"line 2", "no edge"}));
  const Files one{{"remove-nodes", "4\n"}};
  EXPECT_TRUE(UpdateRefused(old, one, {"is directed"}, {.build = {.rules = {.undirected = true}}}));
  EXPECT_TRUE(
      UpdateRefused(old, one, {"without --reverse"}, {.build = {.rules = {.reverse = true}}}));
  EXPECT_TRUE(UpdateRefused(old, one, {"--normalize"}, {.normalize = internal::Normalize::kRow}));
}

TEST(Update, ReplacesItsOwnFolderAndStaysAsPrivate) {
  const Imported old = ImportTables(kAccounts, {.build = {.shards = 2}});
  const fs::path list = Folder({{"gone.txt", "4\n"}}) / "gone.txt";
  SetMode(old.folder, 0700);
  const fs::path copy = NewPath();
  EXPECT_EQ(Gannet({"import", "--base", old.folder, "--remove-nodes", list, "-o", copy}).status, 0);
  EXPECT_EQ(ModeOf(copy), 0700);
  EXPECT_EQ(Graph::Open(copy).info().shards, 2);

  Arguments in_place{"import", "--base", old.folder, "--remove-nodes", list, "-o", old.folder};
  EXPECT_TRUE(Refuses(1, "--force", in_place));
  in_place.emplace_back("--force");
  EXPECT_EQ(Gannet(in_place).status, 0);
  EXPECT_EQ(Graph::Open(old.folder).info().identity, Graph::Open(copy).info().identity);
  EXPECT_EQ(old.graph.Nodes().size(), 4);
  EXPECT_TRUE(Refuses(2, "need --base", {"import", "--remove-nodes", list, "-o", NewPath()}));
}

}  // namespace
}  // namespace gannet::test
