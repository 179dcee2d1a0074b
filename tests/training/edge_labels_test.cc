// Classes and numbers of edges.

#include "tests/training/support.h"

namespace gannet::test {
namespace {

constexpr int kTraders = 100;
constexpr int kDeals = 2000;

int SellerOf(int deal) { return (deal % kTraders + 1 + deal / kTraders) % kTraders; }

fs::path Deals(const std::string& columns, const std::function<std::string(int)>& cells,
               const Arguments& flags = {}) {
  const fs::path edges = CsvFile("source,target," + columns, kDeals, [&](int i) {
    return Text(i % kTraders, ",", SellerOf(i), ",", cells(i));
  });
  return Imported(Arguments{edges} + flags);
}

// Only the labels of a seller's other deals tell whether the seller cheats.
fs::path Reputations() {
  return Deals("label", [](int i) { return Draw(SellerOf(i)) < 0.3 ? "bad" : "good"; });
}

TEST(EdgeLabels, AreLearnedFromTheLabelsAroundAndWrittenForEdgesOrPairs) {
  const fs::path graph = Reputations();
  const fs::path run = NewPath();
  const Json result = Result({"train", graph, "-o", run, "--epochs", "10"});
  EXPECT_GT(result["test_accuracy"], 0.98);
  EXPECT_EQ(result["majority_test_roc_auc"], 0.5);
  EXPECT_EQ(Result({"eval", run, graph})["loss"], result["test_loss"]);

  const fs::path pairs =
      CsvFile("source,target", kTraders, [](int i) { return Text((i + 50) % kTraders, ",", i); });
  for (const auto& [flags, count] :
       {std::pair{Arguments{}, kDeals}, {{"--pairs", pairs}, kTraders}}) {
    const std::vector<Json> rows = JsonLines(Predicted(run, graph, flags));
    ASSERT_EQ(std::ssize(rows), count);
    const auto right = std::ranges::count_if(rows, [](const Json& row) {
      return (row["class"] == "bad") == (Draw(row["target"]) < 0.3);
    });
    EXPECT_GT(right, count * 97 / 100);
  }
  EXPECT_TRUE(Refuses(2, "model of links", {"predict", run, graph, "-o", "-", "--top-k", "1"}));
}

TEST(EdgeLabels, NoLabelHelpsToPredictItself) {
  for (const Arguments& flags : {Arguments{}, Arguments{"--undirected"}}) {
    const fs::path graph = Deals("label", [](int i) { return Text(DrawBelow(2, i)); }, flags);
    const fs::path run = NewPath();
    const Json result =
        Result({"train", graph, "-o", run, "--epochs", "15", "--no-node-embeddings"});
    EXPECT_NEAR(result["test_roc_auc"], 0.5, 0.13);  // The standard error is 0.04.
    EXPECT_GT(Losses(run).back(), 0.64);             // A coin's is 0.69.
  }
}

TEST(EdgeLabels, ANumberFollowsFromAnEdgesOwnColumnsInItsOwnUnit) {
  const auto price = [](int i) { return 5000 + 900 * Draw(i); };
  const fs::path graph =
      Deals("size,price", [&](int i) { return Text(Draw(i), ",", i % 10 ? Text(price(i)) : ""); },
            {"--edge-label-column", "price"});
  const fs::path run = NewPath();
  const Json result = Result({"train", graph, "-o", run, "--epochs", "20"});
  EXPECT_GT(result["test_r2"], 0.95);
  EXPECT_NEAR(result["mean_test_rmse"], 900 / std::sqrt(12), 25);
  const std::vector<Json> unlabelled = JsonLines(Predicted(run, graph, {"--split", "other"}));
  ASSERT_EQ(std::ssize(unlabelled), kDeals / 10);
  for (const Json& row : unlabelled) {
    const int source = row["source"];
    const int deal =
        (row["target"].get<int>() - source - 1 + kTraders) % kTraders * kTraders + source;
    EXPECT_NEAR(row["value"], price(deal), 150);
  }
  EXPECT_TRUE(
      Refuses(1, "which a pair lacks",
              {"predict", run, graph, "-o", "-", "--pairs", CsvFile("source,target\n1,2\n")}));
}

TEST(EdgeLabels, RatingsThatWereImportedAsClassesCanBeANumber) {
  const fs::path graph = Deals("label", [](int i) { return Text(1 + DrawBelow(5, SellerOf(i))); });
  EXPECT_LT(Result({"train", graph, "--task", "regress", "--epochs", "25"})["test_mae"], 0.3);
  EXPECT_TRUE(Refuses(1, "--task classify", {"train", Reputations(), "--task", "regress"}));
  EXPECT_TRUE(Refuses(1, "--task link", {"train", Deals("label", [](int) { return "1"; })}));
}

TEST(EdgeLabels, GetOneAnswerEverywhere) {
  ExpectOneAnswer(Reputations(), {"--learning-rate", "0.001"});  // Rounding grows with the rate.
}

}  // namespace
}  // namespace gannet::test
