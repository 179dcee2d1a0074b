// The tasks link and embed, as real processes.

#include <set>

#include "tests/training/support.h"

namespace gannet::test {
namespace {

Arguments LinkFlags() { return {"--task", "link"}; }

constexpr int kUsers = 120;
constexpr int kItems = 80;

// A user buys 8 of the 20 items of the user's own taste. Both kinds count from 0.
int ItemOf(int purchase) { return 4 * DrawBelow(kItems / 4, purchase) + purchase / 8 % 4; }

fs::path Purchases(int users = kUsers) {
  return Imported(
      {CsvFile("user_id,item_id", 8 * users, [](int i) { return Text(i / 8, ",", ItemOf(i)); })});
}

// Everyone writes to one partner, who changes half way. The last tenth of the messages may go
// astray.
fs::path Messages(bool astray = false) {
  constexpr int kMessages = 2000;
  return Imported({CsvFile("source,target,time", kMessages, [=](int i) {
    const int source = DrawBelow(50, i);
    const int shift = astray && i >= kMessages * 9 / 10
                          ? DrawBelow(49, i, 1)
                          : DrawBelow(49, source, 2 + 2 * i / kMessages);
    return Text(source, ",", (source + 1 + shift) % 50, ",", 1000 + i);
  })});
}

TEST(Link, CannotPredictARandomGraph) {
  const fs::path edges = CsvFile("source,target", 6000, [](int i) {
    return Text(DrawBelow(600, i), ",", DrawBelow(600, i, 1));
  });
  for (const Arguments& flags : {Arguments{}, Arguments{"--undirected"}}) {
    const Json result = Result(Arguments{"train", Imported(Arguments{edges} + flags), "--epochs",
                                         "15", "--patience", "0"} +
                               LinkFlags());
    // Of 600 edges, with a standard error of 0.017.
    for (const char* figure :
         {"test_roc_auc", "popularity_test_roc_auc", "common_neighbors_test_roc_auc"}) {
      EXPECT_NEAR(result[figure], 0.5, 0.06) << figure;
    }
  }
}

TEST(Link, HeldOutEdgesChangeNoStepAndNoScore) {
  // The graphs differ in their test edges alone, of which some turn a training edge round.
  const auto graph = [](int variant) {
    return Imported({CsvFile("source,target,split", 1000, [=](int i) {
      if (i < 800)
        return Text(i % 100, ",", (i % 100 + 1 + i / 100) % 100, i % 9 ? ",train" : ",val");
      if (i < 810) return Text(i % 100 + 1, ",", i % 100, ",test");
      return Text(i % 100, ",", (i + 20 + DrawBelow(50, i, variant)) % 100, ",test");
    })});
  };
  const fs::path pairs =
      CsvFile("source,target", 100, [](int i) { return Text(i, ",", (i + 40) % 100); });
  const Arguments flags{"--task", "link", "--epochs", "3", "--blocks"};
  const auto train = [&](const fs::path& on) {
    const fs::path run = NewPath();
    Result(Arguments{"train", on, "-o", run} + flags);
    return Read(run / "metrics.jsonl") + Read(Predicted(run, on, {"--pairs", pairs}));
  };
  EXPECT_EQ(train(graph(0)), train(graph(1)));
}

TEST(Link, RecommendsExactlyTheBestOfWhatASourceLacks) {
  const fs::path graph = Purchases();
  const fs::path run = NewPath();
  const Json result = Result(Arguments{"train", graph, "-o", run} + LinkFlags());
  // About 14 items of a user's taste are left, of 73.
  EXPECT_GT(result["test_recall_at_10"], 0.55);
  EXPECT_LT(result["popularity_test_recall_at_10"], 0.3);
  EXPECT_EQ(Result({"eval", run, graph})["test_mrr"], result["test_mrr"]);
  EXPECT_THAT(Read(run / "report.html"),
              testing::AllOf(HasSubstr("Recall@10"), HasSubstr("Popularity")));

  std::set<std::pair<int, int>> bought;
  for (int i = 0; i < 8 * kUsers; ++i) bought.emplace(i / 8, ItemOf(i));
  const fs::path lacking = CsvFile("item_id,user_id", kUsers * kItems, [&](int i) {
    return bought.contains({i / kItems, i % kItems}) ? "" : Text(i % kItems, ",", i / kItems);
  });
  std::map<std::string, std::vector<Json>> by_source;
  for (const Json& row : JsonLines(Predicted(run, graph, {"--pairs", lacking})))
    by_source[row["source"]].push_back(row);
  for (auto& [source, rows] : by_source) {
    std::ranges::sort(rows, std::greater(),
                      [](const Json& row) { return row["score"].get<double>(); });
  }
  const std::vector<Json> best = JsonLines(Predicted(run, graph, {"--top-k", "5"}));
  ASSERT_EQ(best.size(), 5U * kUsers);
  for (const Json& row : best) {
    const Json& expected = by_source.at(row["source"]).at(row["rank"].get<size_t>() - 1);
    EXPECT_EQ(row["target"], expected["target"]);
    EXPECT_NEAR(row["score"], expected["score"], 1e-4);
  }
  EXPECT_EQ(JsonLines(Predicted(run, graph, {"--top-k", "1000"})).size(),
            size_t{kUsers} * kItems - bought.size());
  EXPECT_EQ(JsonLines(Predicted(run, graph, {"--top-k", "1000", "--keep-known"})).size(),
            size_t{kUsers} * kItems);
}

TEST(Link, ServesNewUsersOfAGrownGraphAndRefusesStrangers) {
  const fs::path run = Trained(Purchases(), LinkFlags());
  int fitting = 0;
  for (const Json& row : JsonLines(Predicted(run, Purchases(kUsers + 40), {"--top-k", "1"}))) {
    const int user = std::stoi(row["source"].get<std::string>().substr(5));
    fitting +=
        user >= kUsers && std::stoi(row["target"].get<std::string>().substr(5)) % 4 == user % 4;
  }
  EXPECT_GE(fitting, 36);
  const fs::path strangers = Imported({CsvFile(
      "user_id,item_id", 300, [](int i) { return Text(1000 + i / 3, ",", 1000 + ItemOf(i)); })});
  EXPECT_TRUE(Refuses(1, "knows few of this graph's",
                      {"predict", run, strangers, "-o", "-", "--top-k", "1"}));
}

TEST(Link, ReadsPairsAsPeopleSaveThemAndKeepsTheirOrder) {
  const fs::path graph = Purchases();
  const fs::path run = Trained(graph, {"--task", "link", "--patience", "1"});
  const auto scored = [&](const std::string& text) {
    return Read(Predicted(run, graph, {"--pairs", CsvFile(text)}, ".csv"));
  };
  const std::string clean = scored("source,target\nuser:7,item:3\nuser:2,item:9\nuser:7,item:3\n");
  EXPECT_THAT(Lines(clean),
              ElementsAre("source,target,score", testing::StartsWith("user:7,item:3,"),
                          testing::StartsWith("user:2,item:9,"), Lines(clean).at(1)));
  for (const char* saved :
       {"7 3\n2 9\n7 3", "\xEF\xBB\xBFuser_id;item_id;split\r\n7;3;a\r\n2;9;b\r\n7;3;c\r\n\r\n"}) {
    EXPECT_EQ(scored(saved), clean);
  }
  const Arguments predict{"predict", run, graph, "-o", "-"};
  EXPECT_TRUE(
      Refuses(1, "item:999", predict + Arguments{"--pairs", CsvFile("source,target\n1,999\n")}));
  EXPECT_TRUE(Refuses(2, "--top-k K or --pairs", predict));
  const fs::path pairs = CsvFile("source,target\n1,2\n");
  EXPECT_TRUE(Refuses(2, "holds the pairs",
                      {"predict", run, graph, "--pairs", pairs, "-o", pairs, "--force"}));
}

TEST(Link, WithTimesLearnsFromThePastAlone) {
  const Arguments flags{"--task", "link", "--epochs", "3"};
  const fs::path run = NewPath();
  const fs::path other_future = NewPath();
  const Json result = Result(Arguments{"train", Messages(), "-o", run} + flags);
  EXPECT_GT(result["test_mrr"], 0.9);
  const Json astray = Result(Arguments{"train", Messages(true), "-o", other_future} + flags);
  EXPECT_EQ(Read(other_future / "metrics.jsonl"), Read(run / "metrics.jsonl"));
  EXPECT_LT(astray["test_mrr"], 0.5);  // Only a third of the test's messages can be foreseen.
  EXPECT_TRUE(
      Refuses(1, "not the graph that the run was trained on", {"eval", run, Messages(true)}));
}

TEST(Link, CommonNeighborsGetThePublishedFigureAmongGivenNegatives) {
  SKIP_WITHOUT_SAMPLES();
  const fs::path graph = Imported({Samples() / "links/citeseer-edges.csv", "--undirected"});
  const Arguments negatives{"--negatives", Samples() / "links/citeseer-negatives.csv"};
  const fs::path run = NewPath();
  const Json result =
      Result(Arguments{"train", graph, "-o", run, "--epochs", "1"} + LinkFlags() + negatives);
  EXPECT_NEAR(result["common_neighbors_test_mrr"], 0.2834, 5e-5);
  EXPECT_EQ(Result(Arguments{"eval", run, graph} + negatives)["mrr"], result["test_mrr"]);
}

TEST(Link, GivesOneAnswerEverywhere) {
  ExpectOneAnswer(Purchases(), LinkFlags());
  ExpectOneAnswer(Generated(), {"--task", "link", "--fanouts", "4,3"});
}

TEST(Link, GivesOneAnswerEverywhereWithTimes) { ExpectOneAnswer(Messages(), LinkFlags()); }

TEST(Link, EachMistakeGivesOneMessage) {
  const fs::path two = Imported({CsvFile("source,target,relation", 90, [](int i) {
    return Text(i % 30, ",", DrawBelow(30, i), i % 2 ? ",likes" : ",blocks");
  })});
  const Arguments train{"train", two, "--task", "link"};
  EXPECT_TRUE(Refuses(2, "--relation: blocks, likes", train));
  EXPECT_TRUE(Refuses(1, "loves", train + Arguments{"--relation", "loves"}));
  EXPECT_TRUE(Refuses(1, "edges with times",
                      train + Arguments{"--relation", "likes", "--split-by", "time"}));
  EXPECT_TRUE(Refuses(2, "only the recipe auto", train + Arguments{"--recipe", "small"}));
  EXPECT_TRUE(Refuses(1, "--task link", {"train", two, "--relation", "likes"}));
  EXPECT_TRUE(Refuses(2, "--dimensions", {"train", Generated(), "--dimensions", "8"}));
  const fs::path nodes = Village{}.Store();
  EXPECT_TRUE(
      Refuses(2, "--task link", {"predict", Trained(nodes), nodes, "-o", "-", "--top-k", "3"}));
}

TEST(Embed, PutsEachNodeNearestToItsOwnCommunity) {
  constexpr int kNodes = 150;
  const fs::path graph = Imported({CsvFile("source,target", 6 * kNodes, [](int i) {
    return Text(i / 6, ",", 3 * DrawBelow(kNodes / 3, i) + i / 6 % 3);
  })});
  const fs::path run = Trained(graph, {"--task", "embed", "--dimensions", "8"});
  EXPECT_THAT(Read(Predicted(run, graph, {}, ".csv")), testing::StartsWith("id,e_0,e_1,"));
  const std::vector<Json> rows = JsonLines(Predicted(run, graph));
  ASSERT_EQ(rows.size(), size_t{kNodes});
  for (int node = 0; node < kNodes; ++node) {
    std::array<double, 3> likeness{};
    const std::vector<double> own = rows[node]["embedding"];
    for (int other = 0; other < kNodes; ++other) {
      for (size_t i = 0; i < own.size(); ++i)
        likeness[other % 3] += own[i] * rows[other]["embedding"][i].get<double>();
    }
    EXPECT_EQ(std::ranges::max_element(likeness) - likeness.begin(), node % 3);
  }
  ExpectOneAnswer(graph, {"--task", "embed"});
}

}  // namespace
}  // namespace gannet::test
