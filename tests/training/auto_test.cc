// The recipe `auto`, on tables in which one kind of input alone holds the answer.

#include "tests/training/support.h"

namespace gannet::test {
namespace {

constexpr int kPeople = 300;

// Edges that tell nothing.
fs::path Acquaintances(int nodes = kPeople) {
  return CsvFile("source,target", 3 * nodes,
                 [=](int i) { return Text(i / 3, ",", DrawBelow(nodes, i, 9)); });
}

// `cells` gives a node's columns from its class, which is 0 or 1.
fs::path PeopleWith(const std::string& columns,
                    const std::function<std::string(int node, int label)>& cells,
                    const Arguments& flags = {}) {
  const fs::path nodes = CsvFile("id," + columns + ",label", kPeople, [&](int node) {
    return Text(node, ",", cells(node, node % 2), ",", node % 2);
  });
  return Imported(Arguments{"--edges", Acquaintances(), "--nodes", nodes} + flags);
}

double QuickAccuracy(const fs::path& graph, const Arguments& flags = {}) {
  return Result(Arguments{"train", graph, "--epochs", "80", "--layers", "2", "--no-baselines"} +
                flags)["test_accuracy"];
}

TEST(Auto, LearnsFromASmallNumberBesideAHugeOneWithOutliers) {
  EXPECT_GT(QuickAccuracy(PeopleWith("balance,ratio",
                                     [](int node, int label) {
                                       return Text(std::exp(30 * Draw(node)), ",",
                                                   1e-4 * (label + 0.5 * Draw(node, 1)));
                                     })),
            0.97);
}

TEST(Auto, LearnsFromCategoriesSetsTextDatesAndGaps) {
  using Cell = std::function<std::string(int, int)>;
  const std::map<std::string, Cell> kinds{
      {"category", [](int node, int label) { return Text("plan", label + 2 * (node % 3)); }},
      {"set", [](int node, int label) { return Text("a", node % 5, "|b", label); }},
      {"text", [](int node, int label) { return Text(node, label ? " Très BON" : " très nul"); }},
      {"time", [](int node, int label) { return Text(2000 + 10 * label + node % 7, "-03-04"); }},
      {"number", [](int node, int label) { return label ? "" : Text(Draw(node)); }}};
  for (const auto& [kind, cell] : kinds) {
    const fs::path graph = PeopleWith("clue", cell, {"--column-kinds", "clue=" + kind});
    EXPECT_GT(QuickAccuracy(graph), 0.97) << kind;
  }
}

// A node has the class that the one special neighbour among its 6 shows.
fs::path WithASpecialNeighbor(const std::string& column, const std::string& special,
                              const std::string& plain) {
  constexpr int kNodes = 600;
  const auto neighbor = [](int edge) { return DrawBelow(kNodes, edge, 1); };
  const fs::path edges = CsvFile("source,target," + column, 6 * kNodes, [&](int i) {
    return Text(i / 6, ",", neighbor(i), ",", i % 6 == 0 ? special : plain);
  });
  const fs::path nodes = CsvFile("id,shows,label", kNodes, [&](int node) {
    return Text(node, ",", DrawBelow(2, node), ",", DrawBelow(2, neighbor(6 * node)));
  });
  return Imported({"--edges", edges, "--nodes", nodes});
}

TEST(Auto, SeesTheWeightsTypesAndColumnsOfEdges) {
  for (const fs::path& graph : {WithASpecialNeighbor("weight", "50", "1"),
                                WithASpecialNeighbor("relation", "trusts", "knows"),
                                WithASpecialNeighbor("channel", "phone", "mail")}) {
    EXPECT_GT(Result({"train", graph, "--no-baselines"})["test_accuracy"], 0.95);
  }
}

TEST(Auto, GathersAgainstTheEdgesAndCountsNeighbors) {
  // Each person is followed by 2 or 4 fans, who are all alike.
  const fs::path edges = CsvFile("source,target", 4 * kPeople, [](int i) {
    return i / 4 % 2 == 0 && i % 4 >= 2 ? "" : Text(kPeople + i, ",", i / 4);
  });
  const fs::path nodes = CsvFile("id,x,label", 5 * kPeople, [](int node) {
    return Text(node, ",", node < kPeople ? Text("1,", node % 2) : "0,");
  });
  const fs::path graph = Imported({"--edges", edges, "--nodes", nodes});
  const Json result = Result({"train", graph, "--epochs", "40"});
  EXPECT_EQ(result["test_accuracy"], 1);
  EXPECT_LT(result["no_edges_test_accuracy"], 0.65);
  EXPECT_LT(result["majority_test_accuracy"], 0.65);
  EXPECT_LT(QuickAccuracy(graph, {"--no-both-directions"}), 0.65);
}

// Buyers of one class buy the even items. Items have no columns, and both kinds count from 0.
Arguments Shop(int buyers = kPeople) {
  return {"--nodes",
          "buyer=" + CsvFile("id,age,label", buyers,
                             [](int i) { return Text(i, ",", Draw(i), ",", i % 2); })
                         .string(),
          "--edges",
          "buyer:buys:item=" + CsvFile("buyer_id,item_id", 2 * buyers, [](int i) {
                                 return Text(i / 2, ",", 2 * DrawBelow(10, i) + i / 2 % 2);
                               }).string()};
}

TEST(Auto, LearnsEmbeddingsForATypeWithoutColumnsAndKnowsThemInAGrownGraph) {
  const fs::path run = NewPath();
  const auto result = Gannet({"train", Imported(Shop()), "-o", run, "--epochs", "60"});
  EXPECT_THAT(result.output, HasSubstr("item (20 embeddings)"));
  const Json grown = Result({"eval", run, Imported(Shop(2 * kPeople)), "--split", "all"});
  EXPECT_GE(grown["nodes"], kPeople);
  EXPECT_GT(grown["accuracy"], 0.97);
}

// Payments of the year 2020. Every fifth is fraud, and only those have an edge, with these times.
fs::path Payments(const std::string& created, const std::string& removed = "") {
  const fs::path nodes = CsvFile("id,x,time,label", kPeople + 1, [](int node) {
    if (node == kPeople) return std::string("chargeback,5,,");
    return Text("p", node, ",", Draw(node), ",2020-0", 1 + node * 9 / kPeople, "-1", node % 7, ",",
                node % 5 == 0);
  });
  const fs::path edges = CsvFile("source,target,time,removed", kPeople / 5, [&](int i) {
    return Text("p", 5 * i, ",chargeback,", created, ",", removed);
  });
  return Imported({"--edges", edges, "--nodes", nodes});
}

TEST(Auto, ANodeSeesOnlyTheEdgesOfItsTime) {
  const fs::path past = Payments("2019-01-01");
  const fs::path future = Payments("2030-01-01");
  const fs::path run = Trained(past);
  EXPECT_EQ(Result({"eval", run, past})["roc_auc"], 1);
  EXPECT_LT(Result({"train", future, "--epochs", "30"})["test_roc_auc"], 0.75);
  EXPECT_EQ(Result({"train", future, "--epochs", "30", "--no-time-aware"})["test_roc_auc"], 1);
  EXPECT_TRUE(
      SamePredictions(Predicted(run, Payments("2018-01-01", "2019-01-01"), {"--split", "test"}),
                      Predicted(run, future, {"--split", "test"})));
}

TEST(Auto, SplitsByTimeAndRemembersIt) {
  const fs::path graph = Payments("2019-01-01");
  const fs::path run = Trained(graph, {"--split-by", "time"});
  const std::vector<Json> tested = JsonLines(Predicted(run, graph, {"--split", "test"}));
  EXPECT_NEAR(static_cast<double>(tested.size()), 0.15 * kPeople, 5);
  for (const Json& row : tested) {
    EXPECT_GE(std::stoi(row["id"].get<std::string>().substr(1)), kPeople * 7 / 9);
  }
  EXPECT_TRUE(Refuses(1, "--time-column", {"train", Generated(), "--split-by", "time"}));
}

TEST(Auto, PredictsARareClassAtTheThresholdOfTheValidation) {
  constexpr int kNodes = 3000;
  const auto rare = [](int node) { return Draw(node) > 0.9 && Draw(node, 1) < 0.25; };
  const fs::path nodes = CsvFile("id,risk,label", kNodes, [&](int node) {
    return Text(node, ",", Draw(node), rare(node) ? ",theft" : ",fine");
  });
  const fs::path graph = Imported({"--edges", Acquaintances(kNodes), "--nodes", nodes});
  const fs::path run = Trained(graph, {"--layers", "1", "--baselines"});
  const Json score = Result({"eval", run, graph});
  EXPECT_GT(score["average_precision"], 0.12);  // By chance 0.025, and 0.25 at best.
  int unlikely = 0;
  int right = 0;
  const std::vector<Json> rows = JsonLines(Predicted(run, graph, {"--split", "test"}));
  for (const Json& row : rows) {
    right += (row["class"] == "theft") == rare(row["id"]);
    unlikely += row["class"] == "theft" && row["probability"] < 0.5;
  }
  EXPECT_GT(unlikely, 5);
  EXPECT_DOUBLE_EQ(score["accuracy"], right / static_cast<double>(rows.size()));
  EXPECT_THAT(Read(run / "report.html"),
              testing::AllOf(HasSubstr("Precision and recall"), HasSubstr("The majority class"),
                             HasSubstr("The model without edges")));
}

TEST(Auto, TheLossPicksTheEpochWhereFewExamplesCouldBeRankedByLuck) {
  const fs::path run = NewPath();
  const fs::path graph =
      PeopleWith("x", [](int node, int label) { return Text(Draw(node) + 0.2 * label); });
  const Json result = Result({"train", graph, "-o", run, "--epochs", "60", "--no-baselines"});
  const Json lowest = std::ranges::min(JsonLines(run / "metrics.jsonl"), {}, [](const Json& epoch) {
    return epoch["val_loss"].get<double>();
  });
  EXPECT_EQ(result["best_epoch"], lowest["epoch"]);
}

TEST(Auto, KeepsNoEpochThatRanksWellBeforeItsProbabilitiesAreRight) {
  const auto node = [](int i) {
    return Text(i, ",", Draw(i), Draw(i) + 0.3 * Draw(i, 1) > 0.65 ? ",yes" : ",no");
  };
  const auto edge = [](int i) { return Text(i, ",", DrawBelow(800, i, 2)); };
  const fs::path graph = Imported({"--undirected", "--nodes", CsvFile("id,x,label", 800, node),
                                   "--edges", CsvFile("source,target", 800, edge)});
  for (const char* seed : {"0", "1", "2"}) {
    const fs::path run = NewPath();
    const Json kept =
        Result({"train", graph, "-o", run, "--epochs", "40", "--no-baselines", "--seed", seed});
    const std::vector<Json> epochs = JsonLines(run / "metrics.jsonl");
    double highest = 0;
    for (const Json& epoch : epochs) highest = std::max<double>(highest, epoch["val_roc_auc"]);
    for (const Json& epoch : epochs) {
      if (epoch["epoch"] <= kept["best_epoch"] || epoch["val_roc_auc"] <= highest - 0.01) continue;
      EXPECT_GE(epoch["val_loss"], 0.9 * kept["val_loss"].get<double>()) << epoch;
    }
  }
}

// A node's own columns tell its class about two times in three, and its neighbours are mostly
// alike.
TEST(Auto, SmoothsAFewWeakColumnsWhereLabelsAreFew) {
  const auto node = [](int i) {
    std::string line = Text(i);
    for (int column = 0; column < 12; ++column)
      line += Text(",", Draw(i, column) + 0.08 * ((i + column) % 2));
    const char* held_out = i < 90 ? "val" : "test";
    return Text(line, i % 2 == 0 ? ",no," : ",yes,", i < 60 ? "train" : held_out);
  };
  const auto edge = [](int i) {
    const int other_class = Draw(i, 20) < 0.2 ? 1 : 0;
    return Text(i % 1000, ",", 2 * DrawBelow(500, i, 21) + (i + other_class) % 2);
  };
  const fs::path graph = Imported({"--undirected", "--nodes",
                                   CsvFile("id,a,b,c,d,e,f,g,h,i,j,k,l,label,split", 1000, node),
                                   "--edges", CsvFile("source,target", 3000, edge)});
  for (const char* seed : {"0", "1"}) {
    EXPECT_GT(Result({"train", graph, "--no-baselines", "--seed", seed})["test_accuracy"], 0.8);
  }
}

TEST(Auto, ChoosesAmongTrialsAlikeOnAnyWorkers) {
  const fs::path graph = Village{}.Store();
  const auto choices = [&](const Arguments& flags) {
    const auto result = Gannet(Arguments{"train", graph, "--patience", "3"} + flags);
    EXPECT_EQ(result.status, 0) << result.output;
    std::vector<std::string> lines = Lines(result.output);
    std::erase_if(lines, [](const std::string& line) {
      return !line.starts_with("trial") && !line.starts_with("recipe auto");
    });
    return lines;
  };
  const std::vector<std::string> alone = choices({});
  EXPECT_GE(alone.size(), 3U);
  EXPECT_EQ(choices({"--workers", "3"}), alone);
}

TEST(Auto, GivesOneAnswerOnAnyShardsThreadsAndWorkersAndResumes) {
  ExpectOneAnswer(Imported(Shop()));
  ExpectOneAnswer(Payments("2019-01-01"));
  ExpectOneAnswer(WithASpecialNeighbor("weight", "50", "1"));
}

}  // namespace
}  // namespace gannet::test
