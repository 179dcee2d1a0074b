// What to predict: any column of the nodes, as classes or as a number.

#include "tests/training/support.h"

namespace gannet::test {
namespace {

double IncomeOf(int node) { return 50'000 + 20'000 * Draw(node); }

// The income follows from the rent, and the tier from the income. The luck follows from nothing.
fs::path Households() {
  constexpr int kNodes = 400;
  const fs::path nodes = CsvFile("id,rent,income,tier,luck,luck_again", kNodes, [](int node) {
    return Text(node, ",", 900 * Draw(node), ",", node % 10 == 0 ? "" : Text(IncomeOf(node)), ",",
                Draw(node) < 0.5 ? "low," : "high,", Draw(node, 1), ",", Draw(node, 1));
  });
  const fs::path edges =
      CsvFile("source,target", kNodes, [](int i) { return Text(i, ",", (i + 1) % kNodes); });
  return Imported({"--edges", edges, "--nodes", nodes, "--undirected"});
}

Arguments Targeting(const std::string& graph, const std::string& column) {
  return {"train", graph, "--target", column, "--epochs", "60", "--layers", "1"};
}

TEST(Target, OneServedGraphGivesClassesAndNumbersInTheirOwnUnit) {
  const fs::path graph = Households();
  const ServerProcess server(graph, "0");
  const std::string served = "grpc://" + server.address;
  EXPECT_GT(Result(Targeting(served, "tier"))["test_accuracy"], 0.93);

  const fs::path run = NewPath();
  const Json result = Result(Targeting(served, "income") + Arguments{"-o", run});
  EXPECT_GT(result["test_r2"], 0.95);
  EXPECT_NEAR(result["mean_test_r2"], 0, 0.05);
  EXPECT_NEAR(result["mean_test_rmse"], 20'000 / std::sqrt(12), 700);
  double errors = 0;
  const std::vector<Json> rows = JsonLines(Predicted(run, graph, {"--split", "test"}));
  for (const Json& row : rows) errors += std::abs(row["value"].get<double>() - IncomeOf(row["id"]));
  EXPECT_NEAR(errors / static_cast<double>(rows.size()), result["test_mae"], 0.1);
  EXPECT_EQ(JsonLines(Predicted(run, graph)).size(), 400U);
}

TEST(Target, ANumberGetsOneAnswerEverywhere) {
  ExpectOneAnswer(Households(), {"--target", "income"});
}

TEST(Target, NeitherItNorACopyOfItIsAnInput) {
  const fs::path graph = Households();
  EXPECT_LT(Result(Targeting(graph, "luck"))["test_r2"], 0.1);
  EXPECT_TRUE(
      Refuses(1, "use the recipe auto", Targeting(graph, "luck") + Arguments{"--recipe", "small"}));
  EXPECT_TRUE(Refuses(1, "their columns are rent, income", Targeting(graph, "wage")));
  EXPECT_TRUE(Refuses(1, "--target", {"train", graph}));
}

}  // namespace
}  // namespace gannet::test
