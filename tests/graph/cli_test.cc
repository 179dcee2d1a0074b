// The commands that need no LibTorch.

#include "base/json.h"
#include "cli/common/trainer_commands.h"
#include "tests/support/help.h"
#include "tests/support/programs.h"

namespace gannet::test {
namespace {

using internal::Json;

std::string Named() { return GANNET_TEST_DATA "/graph-v1/named"; }
std::string Gaps() { return GANNET_TEST_DATA "/graph-v1/gaps"; }

// Compares what `gannet query GRAPH WORDS` prints, embedded and served, with `json`.
void ExpectAnswers(const std::string& folder,
                   const std::vector<std::pair<std::string, std::string>>& cases) {
  const ServerProcess server(folder, "0,1");
  for (const auto& [words, json] : cases) {
    for (const std::string& graph : {folder, "grpc://" + server.address}) {
      Arguments arguments{"query", graph};
      std::istringstream stream(words);
      for (std::string word; stream >> word;) arguments.push_back(word);
      EXPECT_EQ(Gannet(arguments).output, Json::parse(json).dump() + "\n") << words;
    }
  }
}

TEST(Query, ReachesEveryKindOfQuery) {
  ExpectAnswers(
      Named(),
      {{"nodes --split train", R"({"nodes": ["007", "émile"]})"},
       {"types --nodes 7,007", R"({"types": [3, 0], "weights": [0.5, 1.0]})"},
       {"degrees --nodes 007,007 --times 14,15", R"({"degrees": [2, 1]})"},
       {"neighbors --nodes 007,7", R"({"neighbors": [["émile", "7"], []]})"},
       {"neighbors --node 007 --exclude 007,émile --with times,weights --edge-features note",
        R"({"neighbors": [["7"]], "created": [[10]], "removed": [[15]], "weights": [[4.0]],
           "edge_features": {"note": [["cites"]]}})"},
       {"sample --nodes 007 --fanout 1 --strategy top-weight --seed 3",
        R"({"neighbors": [["7"]]})"},
       {"sample --nodes 007 --fanout 2 --strategy page-rank", R"({"neighbors": [["007", "7"]]})"},
       {"features --nodes 007,7", R"({"features": [[1.5, 0.0, -2.0], [0.0, 0.0, 0.0]]})"},
       {"features --nodes 007 --sparse", R"({"features": [[[0, 1.5], [2, -2.0]]]})"},
       {"features --nodes 7 --features 1,score --times 6",
        R"({"features": {"1": [[-1]], "score": [[10.0]]}, "class_names": {"1": [null]}})"},
       {"subgraph --nodes 007 --hops 1 --edge-types 2",
        R"({"nodes": ["007", "7"], "edges": [[0, 0], [0, 1], [1, 0], [1, 1]], "seeds": [0]})"},
       {"blocks --nodes 007 --fanouts -1 --with types",
        R"({"nodes": ["007", "émile", "7"], "seeds": [0], "blocks": [{"columns": [[1, 2]], "types": [[0, 2]]}]})"},
       {"walk --nodes 007 --edge-types 2 -q 2", R"({"walks": [["007", "7"]]})"},
       {"sample-nodes --count 2 --types 3 --strategy weighted-with-replacement",
        R"({"nodes": ["7", "7"]})"},
       {"sample-edges --count 1 --types 2", R"({"edges": [["007", "7"]], "types": [2]})"}});
}

TEST(Query, TakesAndPrintsAnyInteger) {
  ExpectAnswers(Gaps(), {{"neighbors --nodes -9223372036854775808,10",
                          R"({"neighbors": [[9223372036854775807], [500]]})"}});
}

TEST(Commands, GenerateImportInfoAndVerify) {
  const fs::path first = NewPath();
  const fs::path second = NewPath();
  EXPECT_EQ(Gannet({"generate", "--nodes", "050", "--edges", "200", "--features", "3", "--classes",
                    "4", "-o", first})
                .status,
            0);
  EXPECT_EQ(Gannet({"import", first, "--shards", "3", "-o", second}).status, 0);
  EXPECT_TRUE(Refuses(1, "--force", {"import", first, "-o", second}));
  const Json info = Json::parse(Gannet({"info", second, "--json"}).output);
  EXPECT_EQ(Json({info["nodes"], info["shards"], info["classes"], info["edges"]}),
            Json({50, 3, 4, Graph::Open(first).info().edges}));
  EXPECT_EQ(info["splits"]["val"], Graph::Open(first).Nodes("val").size());
  EXPECT_EQ(Gannet({"verify", second}).output, "ok\n");
  Write(second / "shard-0002.gannet", Read(second / "shard-0002.gannet").substr(0, 100));
  EXPECT_TRUE(Refuses(1, "truncated", {"verify", second}));
}

TEST(Commands, EachMistakeGivesOneMessage) {
  EXPECT_TRUE(Refuses(1, "no such folder", {"info", NewPath()}));
  EXPECT_TRUE(Refuses(1, "node \"bob\" is not in the graph",
                      {"query", Named(), "neighbors", "--nodes", "bob"}));
  EXPECT_TRUE(
      Refuses(1, "node 11 is not in the graph", {"query", Gaps(), "neighbors", "--nodes", "11"}));
  EXPECT_TRUE(Refuses(2, "--jsn; see gannet info --help", {"info", Named(), "--jsn"}));
  EXPECT_TRUE(Refuses(2, "frobnicate", {"frobnicate"}));
  EXPECT_TRUE(Refuses(2, "--help", {}));
  EXPECT_TRUE(
      Refuses(2, "--fanout", {"query", Named(), "sample", "--nodes", "7", "--fanout", "many"}));
  EXPECT_TRUE(
      Refuses(2, "not one of",
              {"query", Named(), "sample", "--nodes", "7", "--fanout", "1", "--strategy", "x"}));
  EXPECT_TRUE(Refuses(2, "from 0 to 1, got 2",
                      {"serve", Named(), "--shard", "2", "--listen", "127.0.0.1:0"}));
  EXPECT_TRUE(Refuses(2, "not an address", {"info", "grpc://nowhere"}));
}

TEST(Help, DescribesEveryFlagAndShowsAnExample) {
  std::vector<std::string> need_libtorch;
  need_libtorch.reserve(cli::kTrainCommands.size());
  for (const auto& command : cli::kTrainCommands) need_libtorch.emplace_back(command.name);
  ExpectCompleteHelp({}, need_libtorch);
}

TEST(Help, TheCheckFindsWhatIsMissing) {
  const HelpPage page = ParseHelp(R"(Options:
  --short INT                 Described
  --bare INT
  --a-long-flag-with-a-description INT
                              Described
  --long-bare-flag-123456 INT REQUIRED
[Option Group: Nodes]
  Options:
    --grouped INT               Described
    --grouped-bare INT
)");
  EXPECT_THAT(page.undescribed,
              testing::ElementsAre("--bare", "--long-bare-flag-123456", "--grouped-bare"));
  EXPECT_FALSE(page.has_example);
  EXPECT_THAT(ParseHelp(Gannet({"--help"}).output).subcommands, testing::Contains("import"));
}

TEST(Commands, GannetDoesNotLinkLibTorch) {
  const std::string libraries =
      internal::Process({"ldd", GANNET_PROGRAM}, {}).Finish(kPatience).output;
  EXPECT_THAT(libraries, testing::AllOf(HasSubstr("libc.so"), testing::Not(HasSubstr("torch"))));
}

}  // namespace
}  // namespace gannet::test
