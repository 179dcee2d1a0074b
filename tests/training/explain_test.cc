// `gannet explain` and the report's ranking, on graphs with a planted cause.

#include <set>

#include "tests/training/support.h"

namespace gannet::test {
namespace {

constexpr int kPopulation = 1200;

bool IsCarrier(int person) { return Draw(person, 1) < 0.06; }
bool IsOld(int person) { return Draw(person, 2) > 0.85; }
int Contact(int person, int which) {
  return (person + 1 + DrawBelow(kPopulation - 1, person, 10 + which)) % kPopulation;
}

// The carriers among those whom a person met.
std::set<std::string> CarriersMet(int person) {
  std::set<std::string> carriers;
  for (int other = 0; other < kPopulation; ++other) {
    for (const int which : {0, 1}) {
      const bool met = Contact(person, which) == other || Contact(other, which) == person;
      if (met && IsCarrier(other)) carriers.insert(Text("p", other));
    }
  }
  return carriers;
}

// Those are ill who are old, or who met a carrier. The height and the town mean nothing.
fs::path Outbreak() {
  const auto person = [](int i) {
    const bool ill = IsOld(i) || !CarriersMet(i).empty();
    return Text("p", i, ",", Draw(i, 3), ",", IsCarrier(i) ? 1 : 0, ",", IsOld(i) ? "old" : "young",
                ",town", DrawBelow(5, i, 4), ill ? ",ill" : ",well");
  };
  const auto meeting = [](int i) { return Text("p", i / 2, ",p", Contact(i / 2, i % 2)); };
  return Imported({"--undirected", "--nodes",
                   CsvFile("id,height,carrier<b>,age,town,label", kPopulation, person), "--edges",
                   CsvFile("source,target", 2 * kPopulation, meeting)});
}

// The effects account for the score, up to the error of the sampling.
void ExpectComplete(const Json& explanation, const char* score) {
  double sum = 0;
  for (const Json& column : explanation["columns"]) sum += column["effect"].get<double>();
  const double gap = explanation[score].get<double>() - explanation["typical"].get<double>();
  EXPECT_NEAR(sum, gap, 0.1 + 0.1 * std::abs(gap)) << explanation;
}

TEST(Explain, FindsThePlantedColumnAndNeighbor) {
  const fs::path graph = Outbreak();
  const fs::path run = NewPath();
  ASSERT_GT(Result({"train", graph, "-o", run, "--layers", "2", "--epochs", "99",
                    "--no-baselines"})["test_accuracy"],
            0.95);
  const auto explain = [&](int person) {
    const Json explanation = Result({"explain", run, graph, "--node", Text("p", person)});
    EXPECT_EQ(explanation["class"], "ill");
    ExpectComplete(explanation, "log_odds");
    return explanation;
  };
  int infected = 0;
  int old = 0;
  for (int person = 0; infected < 4 || old < 4; ++person) {
    const std::set<std::string> carriers = CarriersMet(person);
    if (infected < 4 && carriers.size() == 1 && !IsOld(person)) {
      ++infected;
      const Json explanation = explain(person);
      EXPECT_EQ(explanation["columns"][0]["column"], "carrier<b>");
      EXPECT_GT(explanation["columns"][0]["neighbors"], 1);
      EXPECT_EQ(explanation["neighbors"][0]["node"], *carriers.begin());
      EXPECT_EQ(explanation["neighbors"][0]["column"], "carrier<b>");
    } else if (old < 4 && carriers.empty() && IsOld(person)) {
      ++old;
      const Json column = explain(person)["columns"][0];
      EXPECT_EQ(column["column"], "age");
      EXPECT_EQ(column["value"], "old");
      EXPECT_GT(column["own"], 1);
    }
  }

  const std::string report = Read(run / "report.html");
  const auto place = [&](const char* column) { return report.find(Text("<tr><th>", column, "<")); };
  ASSERT_NE(place("height"), std::string::npos);
  EXPECT_LT(std::max(place("carrier&#60;b&#62;"), place("age")),
            std::min(place("height"), place("town")));

  const fs::path picture = NewPath().concat(".svg");
  const Arguments draw{"explain", run, graph, "--node", "p1", "--picture", picture};
  EXPECT_THAT(Gannet(draw).output, HasSubstr("carrier<b>"));
  EXPECT_THAT(Read(picture),
              testing::AllOf(HasSubstr("carrier&#60;b&#62;"), testing::Not(HasSubstr("<b>"))));
  EXPECT_TRUE(Refuses(1, "exists", draw));
  EXPECT_TRUE(Refuses(2, "give --node", {"explain", run, graph, "--link", "p1", "p2"}));
}

TEST(Explain, GivesANumbersEffectsInItsOwnUnit) {
  const fs::path graph =
      Imported({"--undirected", "--edges",
                CsvFile("source,target", 600, [](int i) { return Text(i, ",", (i + 1) % 600); }),
                "--nodes", CsvFile("id,rooms,floor,label", 600, [](int i) {
                  const double rooms = i == 0 ? 0.9 : Draw(i);
                  return Text(i, ",", rooms, ",", Draw(i, 1), ",", 5000.5 + 1000 * rooms);
                })});
  const fs::path run = NewPath();
  Result({"train", graph, "-o", run, "--layers", "2", "--epochs", "99", "--no-baselines"});
  const Json explanation = Result({"explain", run, graph, "--node", "0"});
  EXPECT_NEAR(explanation["value"], 5900, 60);
  EXPECT_EQ(explanation["columns"][0]["column"], "rooms");
  EXPECT_NEAR(explanation["columns"][0]["own"], 400, 80);
  EXPECT_NEAR(explanation["columns"][1]["effect"], 0, 40);
}

TEST(Explain, AccountsForTheScoreOfSparseAndPlainInputs) {
  const fs::path graph =
      Village{.features = {.name = "features", .kind = FeatureKind::kSparse, .width = 40}}.Store();
  for (const char* recipe : {"auto", "paper", "large", "tutorial"}) {
    const Json explanation = Result({"explain", Trained(graph, {"--recipe", recipe}), graph,
                                     "--node", "100", "--class", "c", "--top", "100"});
    ExpectComplete(explanation, "log_odds");
    EXPECT_GT(explanation["log_odds"], explanation["typical"]) << recipe;
  }
}

// Members link within their club, and so seldom that they have no neighbours in common.
TEST(Explain, FindsThePlantedCauseOfALink) {
  const fs::path graph = Imported(
      {"--undirected", "--nodes",
       CsvFile("id,shoe,club", 1600, [](int i) { return Text(i, ",", Draw(i), ",club", i % 8); }),
       "--edges", CsvFile("source,target", 2400, [](int i) {
         return Text(i % 1600, ",", (i + 8 * (1 + DrawBelow(199, i, 1))) % 1600);
       })});
  const fs::path run = NewPath();
  Result({"train", graph, "-o", run, "--task", "link", "--epochs", "15", "--no-baselines"});
  const Json explanation = Result({"explain", run, graph, "--link", "3", "803", "--top", "100"});
  EXPECT_EQ(explanation["columns"][0]["column"], "club");
  EXPECT_GT(explanation["columns"][0]["effect"], 0);
  ExpectComplete(explanation, "score");
  const fs::path pair = CsvFile("source,target\n3,803\n");
  EXPECT_NEAR(explanation["score"],
              JsonLines(Predicted(run, graph, {"--pairs", pair})).at(0)["score"], 1e-4);
  EXPECT_THAT(Read(run / "report.html"), HasSubstr("<table class='importance'><tr><th>club<"));
}

}  // namespace
}  // namespace gannet::test
