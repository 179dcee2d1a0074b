// `gannet predict` for a few nodes, in a chosen order, with a chosen cut and on several workers.

#include <csignal>

#include "tests/training/support.h"

namespace gannet::test {
namespace {

// Rings of 10 nodes. One node in four is "rare", which x shows through much noise.
fs::path Rings(int nodes, const Arguments& flags = {}) {
  const auto node = [](int i) {
    return Text("n", i, ",", Draw(i) + (i % 4 == 0 ? 0.5 : 0), i % 4 == 0 ? ",rare" : ",usual");
  };
  const auto edge = [](int i) { return Text("n", i, ",n", i / 10 * 10 + (i + 1) % 10); };
  return Imported(Arguments{"--nodes", CsvFile("id,x,label", nodes, node), "--edges",
                            CsvFile("source,target", nodes, edge)} +
                  flags);
}

double Rare(const Json& row) { return row["probabilities"]["rare"]; }

TEST(ChosenNodes, GetTheScoresOfAFullPassInTheOrderGiven) {
  for (const Arguments& rules : {Arguments{}, Arguments{"--undirected"}}) {
    const fs::path graph = Rings(200, rules);
    for (const char* recipe : {"auto", "large"}) {
      const fs::path run = Trained(graph, {"--recipe", recipe, "--layers", "2"});
      std::map<std::string, double> all;
      for (const Json& row : JsonLines(Predicted(run, graph))) all[row["id"]] = Rare(row);
      for (const Arguments& flags :
           {Arguments{"--nodes", "n150,n7,n150"},
            Arguments{"--nodes-file", CsvFile("n150\nn7\nn150\n")},
            Arguments{"--nodes-file", CsvFile("x,id\n1,n150\n2,n7\n3,n150\n")}}) {
        std::vector<std::string> ids;
        for (const Json& row : JsonLines(Predicted(run, graph, flags))) {
          ids.push_back(row["id"]);
          EXPECT_NEAR(Rare(row), all.at(ids.back()), 1e-6);
        }
        EXPECT_THAT(ids, testing::ElementsAre("n150", "n7", "n150"));
      }
    }
  }
}

TEST(ChosenNodes, AskAServerForNoMoreOnALargerGraph) {
  const fs::path run = Trained(Rings(200, {"--undirected"}), {"--layers", "2"});
  const auto bytes_sent = [&](int nodes) {
    Process server({GANNET_PROGRAM, "serve", Rings(nodes, {"--undirected"}), "--listen",
                    "127.0.0.1:0", "--log-calls"},
                   {.merge_errors = true});
    const std::string line = AwaitLine(server, "listening on");
    Predicted(run, "grpc://" + line.substr(line.rfind(' ') + 1), {"--nodes", "n7"});
    server.Signal(SIGTERM);
    int64_t bytes = 0;
    for (const std::string& call : Lines(server.Finish(kPatience).output)) {
      const size_t place = call.find("bytes in, ");
      if (place != std::string::npos) bytes += std::stoll(call.substr(place + 10));
    }
    return bytes;
  };
  const int64_t small = bytes_sent(2000);
  EXPECT_GT(small, 0);
  EXPECT_LT(bytes_sent(40'000), small * 11 / 10);
}

TEST(ChosenNodes, TheKeptEdgesOfADirectedGraphServeOnlyThatGraph) {
  const fs::path run = Trained(Rings(200), {"--layers", "2"});
  const fs::path cache = NewPath();
  const auto score = [&](const fs::path& graph, const Arguments& flags) {
    const fs::path file = NewPath().concat(".jsonl");
    const auto result = GannetAfter("export GANNET_CACHE=" + cache.string(),
                                    Arguments{"predict", run, graph, "-o", file} + flags);
    EXPECT_EQ(result.status, 0) << result.output;
    return Rare(JsonLines(file).at(0));
  };
  const fs::path graph = Rings(100'000);
  const double first = score(graph, {"--nodes", "n0"});
  EXPECT_FALSE(fs::is_empty(cache / "edges"));
  EXPECT_EQ(score(graph, {"--nodes", "n0"}), first);
  const fs::path grown = Imported({"--base", graph, "--edges", CsvFile("source,target\nn44,n0\n")});
  const double second = score(grown, {"--nodes", "n0"});
  EXPECT_NE(second, first);
  EXPECT_NEAR(second, score(grown, {}), 1e-6);
}

TEST(Ranking, SortsByAClassAndCutsAtTheThreshold) {
  const fs::path graph = Rings(400);
  const fs::path run = Trained(graph, {"--layers", "2"});
  const std::vector<Json> ranked = JsonLines(Predicted(run, graph, {"--rank", "rare"}));
  ASSERT_EQ(ranked.size(), 400U);
  EXPECT_TRUE(std::ranges::is_sorted(ranked, std::greater(), Rare));

  const std::string cut = Text((Rare(ranked[29]) + Rare(ranked[30])) / 2);
  for (const Arguments& flags : {Arguments{}, Arguments{"--rank", "rare"}}) {
    int found = 0;
    for (const Json& row :
         JsonLines(Predicted(run, graph, flags + Arguments{"--threshold", cut}))) {
      EXPECT_EQ(row["class"] == "rare", Rare(row) >= std::stod(cut)) << row;
      found += row["class"] == "rare" ? 1 : 0;
    }
    EXPECT_EQ(found, 30);
  }
}

TEST(Ranking, RefusesWhatItCannotMean) {
  const fs::path graph = Village{}.Store();
  const fs::path file = NewPath();
  const Arguments predict{"predict", Trained(graph), graph, "-o", file};
  EXPECT_TRUE(Refuses(2, "its classes are a, b, c", predict + Arguments{"--rank", "d"}));
  EXPECT_TRUE(Refuses(2, "say with --rank", predict + Arguments{"--threshold", "0.5"}));
  EXPECT_TRUE(Refuses(2, "from 0 to 1", predict + Arguments{"--rank", "a", "--threshold", "80"}));
  EXPECT_TRUE(Refuses(1, "node 5 is not in the graph", predict + Arguments{"--nodes", "10,5"}));
  EXPECT_FALSE(exists(file));
}

TEST(SharedPrediction, WritesTheFilesOfOneWorker) {
  const fs::path graph = Generated();
  const fs::path run = Trained(graph, {"--layers", "2"});
  for (const Arguments& flags :
       {Arguments{}, Arguments{"--nodes", "5,1"}, Arguments{"--split", "test", "--rank", "1"}}) {
    EXPECT_TRUE(Read(Predicted(run, graph, flags + Arguments{"--workers", "3"})) ==
                Read(Predicted(run, graph, flags)));
  }
  const fs::path links = NewPath();
  Result({"train", graph, "-o", links, "--task", "link", "--epochs", "1", "--no-baselines"});
  const std::string best = Read(Predicted(links, graph, {"--top-k", "2"}));
  EXPECT_TRUE(Read(Predicted(links, graph, {"--top-k", "2", "--workers", "2"})) == best);
  const std::vector<Json> one =
      JsonLines(Predicted(links, graph, {"--top-k", "2", "--nodes", "1"}));
  ASSERT_EQ(one.size(), 2U);
  EXPECT_EQ(one[0]["target"], Json::parse(Lines(best).at(2))["target"]);
}

}  // namespace
}  // namespace gannet::test
