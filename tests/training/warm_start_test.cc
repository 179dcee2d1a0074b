// `gannet train --init`.

#include "tests/training/support.h"

namespace gannet::test {
namespace {

// Node i is of class i % classes, which x shows, and has an edge to the next one of its class.
fs::path Herd(int nodes, int classes, const std::function<const char*(int)>& split) {
  const auto node = [&](int i) {
    const int kind = i < 300 ? i % 2 : i % classes;
    return Text(i, ",", kind + 0.5 * Draw(i), ",", "bca"[kind], ",", split(i));
  };
  const auto edge = [&](int i) { return i + 6 < nodes ? Text(i, ",", i + 6) : ""; };
  return Imported({"--undirected", "--nodes", CsvFile("id,x,label,split", nodes, node), "--edges",
                   CsvFile("source,target", nodes, edge)});
}

const char* Fifths(int node) { return node % 5 < 3 ? "train" : node % 5 == 3 ? "val" : "test"; }

TEST(WarmStart, BeginsWithTheEarlierModelsAnswers) {
  const fs::path grown = Herd(450, 2, Fifths);
  for (const char* recipe : {"auto", "small"}) {
    const fs::path first = Trained(Herd(300, 2, Fifths), {"--recipe", recipe});
    const fs::path second = NewPath();
    Result({"train", grown, "--init", first, "-o", second, "--epochs", "1", "--learning-rate",
            "1e-12"});
    EXPECT_TRUE(SamePredictions(Predicted(second, grown), Predicted(first, grown))) << recipe;
  }
}

TEST(WarmStart, LearnsANewClass) {
  const fs::path first = Trained(Herd(300, 2, Fifths));
  const Json result =
      Result({"train", Herd(600, 3, Fifths), "--init", first, "--epochs", "150", "--no-baselines"});
  EXPECT_GT(result["test_macro_f1"], 0.95);
}

TEST(WarmStart, NeverTestsWhatAnEarlierRunOfTheChainTrainedOn) {
  const fs::path first = Trained(Herd(300, 2, Fifths));
  // Of the 90 test nodes, the 60 below 300 trained the first run.
  const fs::path moved = Herd(450, 2, [](int node) { return Fifths(node + 4); });
  fs::path earlier = first;
  for (int link = 0; link < 2; ++link) {
    const fs::path run = NewPath();
    const auto result = Gannet({"train", moved, "--init", earlier, "-o", run, "--epochs", "2"});
    EXPECT_THAT(LastLine(result.output), testing::EndsWith("(30 nodes)"));
    EXPECT_THAT(LastLine(Gannet({"eval", run, moved}).output), HasSubstr("(30 nodes"));
    earlier = run;
  }
}

TEST(WarmStart, GivesOneAnswerEverywhere) {
  ExpectOneAnswer(Herd(600, 3, Fifths), {"--init", Trained(Herd(300, 2, Fifths))});
}

TEST(WarmStart, GivesNewNodesOfALinkModelEmbeddings) {
  const auto purchases = [](int users) {
    return Imported({CsvFile("user_id,item_id", 8 * users, [](int i) {
      return Text(i / 8, ",", 4 * DrawBelow(20, i) + i / 8 % 4);
    })});
  };
  const fs::path first = Trained(purchases(120), {"--task", "link", "--node-embeddings"});
  const fs::path grown = purchases(160);
  const fs::path second = NewPath();
  const Json warm = Result({"train", grown, "--init", first, "-o", second, "--epochs", "1",
                            "--learning-rate", "1e-12", "--no-baselines"});
  EXPECT_GT(Weights(second).size(), Weights(first).size() + sizeof(float) * 40 * 16);
  // The new users' rows start at random, and reach the items that they bought.
  const fs::path pairs =
      CsvFile("user_id,item_id", 20, [](int i) { return Text(i, ",", i * i % 8); });
  const std::vector<Json> before = JsonLines(Predicted(first, grown, {"--pairs", pairs}));
  const std::vector<Json> after = JsonLines(Predicted(second, grown, {"--pairs", pairs}));
  for (int i = 0; i < 20; ++i) EXPECT_NEAR(after.at(i)["score"], before.at(i)["score"], 0.25);
  EXPECT_EQ(Result({"eval", second, grown})["test_mrr"], warm["test_mrr"]);
}

TEST(WarmStart, RefusesAnotherModelOrOtherColumns) {
  const fs::path graph = Herd(300, 2, Fifths);
  const fs::path first = Trained(graph);
  EXPECT_TRUE(
      Refuses(2, "its hidden cannot change", {"train", graph, "--init", first, "--hidden", "5"}));
  const fs::path other =
      Imported({"--undirected", "--nodes", CsvFile("id,z,label\n1,0.5,b\n2,0.7,c\n"), "--edges",
                CsvFile("source,target\n1,2\n")});
  EXPECT_TRUE(Refuses(1, "\"x\"", {"train", other, "--init", first}));
}

}  // namespace
}  // namespace gannet::test
