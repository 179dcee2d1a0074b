// `gannet predict` and `gannet eval`, on the graph of the run and on others.

#include <csignal>

#include "tests/training/support.h"

namespace gannet::test {
namespace {

using testing::StartsWith;

TEST(SamePredictions, FailsOnTwoEmptyFiles) {
  EXPECT_FALSE(SamePredictions(CsvFile(""), CsvFile("")));
}

// The mean cross entropy of a Village's test nodes, from their predictions.
double LossOfPredictions(const fs::path& run, const Village& village, const fs::path& graph) {
  const std::vector<Json> rows = JsonLines(Predicted(run, graph, {"--split", "test"}));
  EXPECT_EQ(rows.size(), 30U);
  double loss = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(rows[i]["id"], 560 + 10 * i);
    EXPECT_EQ(rows[i]["probability"],
              rows[i]["probabilities"][rows[i]["class"].get<std::string>()]);
    loss -= std::log(rows[i]["probabilities"][village.classes[i % 3]].get<double>()) / 30;
  }
  return loss;
}

TEST(Predict, GivesTheScoresOfTrainAndEvalAfterSampling) {
  const Village village;
  const fs::path graph = village.Store();
  const fs::path run = NewPath();
  const Json result = Result({"train", graph, "-o", run, "--epochs", "3", "--fanouts", "1,1",
                              "--batch-size", "8", "--workers", "2"});
  EXPECT_EQ(Result({"eval", run, graph})["loss"], result["test_loss"]);
  EXPECT_NEAR(LossOfPredictions(run, village, graph), result["test_loss"], 1e-6);
}

TEST(Predict, GivesTheTutorialsScoresOnADirectedGraph) {
  const fs::path graph = Village{}.Store();
  for (const char* model : {"gat", "gcn", "sage"}) {
    // A step's loss is taken before the step, so it is that of the run that is one step shorter.
    const Arguments train{"train", graph, "--recipe", "tutorial", "--model", model, "--epochs"};
    const fs::path longer = NewPath();
    Result(train + Arguments{"4", "-o", longer});
    EXPECT_NEAR(Result(train + Arguments{"3"})["train_loss"],
                JsonLines(longer / "metrics.jsonl").at(3)["loss"], 1e-6)
        << model;
  }
  EXPECT_TRUE(
      Refuses(2, "--undirected", {"train", graph, "--recipe", "tutorial", "--workers", "2"}));
}

TEST(Predict, LayerByLayerGivesTheLossOfEvalForEveryModel) {
  const Village village{.edge_features = true};
  const fs::path graph = village.Store();
  for (const char* model : {"gat", "gatv2", "gcn", "sage"}) {
    const fs::path run = NewPath();
    const Json result = Result({"train", graph, "-o", run, "--epochs", "8", "--model", model,
                                "--layers", "3", "--layer-norm"});
    EXPECT_GT(result["test_accuracy"], 0.9) << model;
    const double loss = LossOfPredictions(run, village, graph);
    EXPECT_NEAR(loss, result["test_loss"], 1e-5) << model;
    // Between epochs, the validation is done batch by batch.
    EXPECT_NEAR(
        JsonLines(run / "metrics.jsonl").at(result["best_epoch"].get<int>() - 1)["val_loss"],
        result["val_loss"], 1e-5)
        << model;
  }
}

TEST(Predict, WritesEmbeddingsAndAttentionForEachEdge) {
  const fs::path graph = Village{}.Store();
  const fs::path run = Trained(graph, {"--recipe", "small", "--heads", "2", "--hidden", "3"});
  const fs::path embeddings = NewPath().concat(".csv");
  const fs::path attention = NewPath().concat(".jsonl");
  Predicted(run, graph, {"--embeddings", embeddings, "--attention", attention});

  const std::vector<std::string> lines = Lines(Read(embeddings));
  ASSERT_EQ(lines.size(), 91U);
  EXPECT_EQ(lines[0], "id,e_0,e_1,e_2,e_3,e_4,e_5");
  EXPECT_THAT(lines[1], StartsWith("-40,"));
  EXPECT_EQ(std::ranges::count(lines[90], ','), 6);

  std::map<std::pair<int, NodeId>, double> sums;
  Ids first_neighbors;
  for (const Json& edge : JsonLines(attention)) {
    sums[{edge["layer"], edge["node"]}] += edge["weight"].get<double>();
    EXPECT_EQ(edge["heads"].size(), edge["layer"] == 1 ? 2U : 1U);
    if (edge["layer"] == 2 && edge["node"] == -40) first_neighbors.push_back(edge["neighbor"]);
  }
  EXPECT_THAT(first_neighbors, ElementsAre(-10, 20, -40));
  EXPECT_EQ(sums.size(), 180U);
  EXPECT_THAT(sums, testing::Each(testing::Pair(testing::_, testing::DoubleNear(1, 1e-5))));

  EXPECT_TRUE(Refuses(1, "--force", {"predict", run, graph, "-o", embeddings}));
  EXPECT_TRUE(Refuses(2, "two outputs", {"predict", run, graph, "-o", "-", "--attention", "-"}));
  EXPECT_EQ(Lines(Read(embeddings)), lines);
}

TEST(Predict, AppliesTheRunsScalingToAnotherGraphOrRefuses) {
  const FeatureInfo columns{.name = "features",
                            .width = 4,
                            .scaling = "column",
                            .column_offsets = {1, 2, 0, 1},
                            .column_factors = {2, 1, 3, 0.5}};
  const fs::path graph = Village{.features = columns}.Store();
  const fs::path run = Trained(graph);
  const fs::path expected = Predicted(run, graph);

  FeatureInfo other = columns;
  other.kind = FeatureKind::kSparse;
  other.column_offsets = {0, 0, 0, 0};
  other.column_factors = {5, 4, 3, 2};
  const fs::path raw = Village{.labels = false, .splits = {}}.Store();
  EXPECT_TRUE(SamePredictions(Predicted(run, raw), expected));
  EXPECT_TRUE(SamePredictions(Predicted(run, Village{.features = other}.Store()), expected));

  const fs::path shares =
      Village{.features = {.name = "features", .width = 4, .scaling = "row-sum"}}.Store();
  const fs::path run_on_shares = Trained(shares);
  EXPECT_TRUE(SamePredictions(Predicted(run_on_shares, Village{.features = other}.Store()),
                              Predicted(run_on_shares, shares)));

  const fs::path folder = NewPath();
  EXPECT_TRUE(Refuses(1, "has 4 features (scaling: row-sum)",
                      {"predict", run, shares, "-o", folder / "out"}));
  EXPECT_FALSE(fs::exists(folder));
}

TEST(Eval, MatchesClassesByName) {
  for (const bool several : {false, true}) {
    const fs::path graph = Village{.multi_label = several, .unlabelled_every = 5}.Store();
    const fs::path run = NewPath();
    const Json result = Result({"train", graph, "-o", run, "--epochs", "30"});
    EXPECT_GT(result["test_macro_f1"], 0.95);
    const Json other = Result(
        {"eval", run,
         Village{.multi_label = several, .unlabelled_every = 5, .reverse_classes = true}.Store()});
    EXPECT_EQ(other["loss"], result["test_loss"]);
    EXPECT_EQ(other["nodes"], 24);
    EXPECT_TRUE(Refuses(
        1, R"(has the class "\x1b[2Jz")",
        {"eval", run, Village{.classes = {"a", "\x1b[2Jz"}, .multi_label = several}.Store()}));
    if (several) {
      EXPECT_THAT(Lines(Read(Predicted(run, graph, {}, ".csv")))[2], StartsWith("-30,\"b;c\","));
    }
  }
}

TEST(Predict, UsersNamesStayTextInSpreadsheetsAndInTheReport) {
  const Village village{.nodes = 6,
                        .classes = {"=1+1", "<b title='x'>&"},
                        .names = {"+cmd", "-2", "007", "@sum(a1)", "a,\"b\"", "\xc3\xa9\xff"}};
  const fs::path graph = village.Store();
  const fs::path run = Trained(graph);
  EXPECT_THAT(
      Lines(Read(Predicted(run, graph, {}, ".csv"))),
      ElementsAre("id,class,probability,p_=1+1,p_<b title='x'>&", StartsWith("'+cmd,'=1+1,"),
                  StartsWith("-2,<b"), StartsWith("007,"), StartsWith("'@sum(a1),"),
                  StartsWith("\"a,\"\"b\"\"\","), StartsWith("\xc3\xa9\xff,")));
  EXPECT_TRUE(Refuses(1, "not UTF-8", {"predict", run, graph, "-o", NewPath().concat(".jsonl")}));
  const std::vector<Json> rows = JsonLines(Predicted(run, graph, {"--split", "train"}));
  EXPECT_EQ(rows.at(0)["id"], "+cmd");
  EXPECT_EQ(rows.at(0)["class"], "=1+1");

  const std::string page = Read(run / "report.html");
  EXPECT_THAT(page, HasSubstr("&#60;b title=&#39;x&#39;&#62;&#38;"));
  EXPECT_THAT(page, testing::Not(HasSubstr("<b title")));
}

TEST(Predict, DifferentNamesStayDifferentInCsv) {
  const Village village{.nodes = 18, .classes = {"a", "b;c", "d\\"}, .multi_label = true};
  const fs::path graph = village.Store();
  const auto sets = Gannet({"predict", Trained(graph), graph, "-o", "-", "--no-probabilities"});
  EXPECT_THAT(Lines(sets.output),
              testing::IsSupersetOf({"id,classes", R"(-40,"a;b\;c")", R"(-30,"b\;c;d\\")"}));
  EXPECT_THAT(sets.output, HasSubstr("escaped the names in 18 cells"));

  const fs::path named =
      Village{.nodes = 6, .classes = {"a", "b"}, .names = {"''=1", "'=1", "'x", "=1", "x", "y"}}
          .Store();
  std::vector<std::string> ids;
  for (const std::string& line : Lines(Read(Predicted(Trained(named), named, {}, ".csv")))) {
    ids.push_back(line.substr(0, line.find(',')));
  }
  EXPECT_THAT(ids, ElementsAre("id", "'''=1", "''=1", "'x", "'=1", "x", "y"));
}

TEST(Predict, ReplacesNoInputAndKeepsTheModeOfWhatItReplaces) {
  const fs::path graph = Village{}.Store();
  const fs::path run = Trained(graph);
  const fs::path link = NewPath();
  fs::create_symlink(run / "checkpoint.safetensors", link);
  for (const fs::path& input : {graph / "shard-0000.gannet", run / "weights.safetensors", link}) {
    const std::string before = Read(input);
    EXPECT_TRUE(Refuses(2, "choose another", {"predict", run, graph, "-o", input, "--force"}));
    EXPECT_TRUE(Read(input) == before);
  }
  const fs::path file = CsvFile("old");
  SetMode(file, 0600);
  EXPECT_EQ(Gannet({"predict", run, graph, "-o", file, "--force"}).status, 0);
  EXPECT_EQ(Lines(Read(file)).size(), 91U);
  EXPECT_EQ(ModeOf(file), 0600);
}

// The attention goes to a pipe, which fills and holds the command until it is read.
Arguments HeldPrediction(const fs::path& output) {
  const fs::path graph = Generated();
  return {GANNET_PROGRAM, "predict", Trained(graph), graph, "-o", output, "--attention", "-"};
}

TEST(Predict, DoesNotReplaceAFileThatCameMeanwhile) {
  const fs::path output = NewPath() / "out.csv";
  Process slow(HeldPrediction(output), {.merge_errors = true});
  AwaitLine(slow, "layer 1 of ");
  Write(output, "the other's");
  const auto result = slow.Finish(kPatience);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(LastLine(result.output), HasSubstr("replace it with --force"));
  EXPECT_EQ(Read(output), "the other's");
}

TEST(Predict, LeavesNothingForGoodWhenItIsKilled) {
  const fs::path output = NewPath() / "out.csv";
  const Arguments command = HeldPrediction(output);
  Process killed(command, {.merge_errors = true});
  AwaitLine(killed, "layer 1 of ");
  killed.Signal(SIGKILL);
  killed.Finish(kPatience);
  EXPECT_EQ(Process(command, {.merge_errors = true}).Finish(kPatience).status, 0);
  EXPECT_THAT(NamesIn(output.parent_path()), ElementsAre("out.csv"));
}

}  // namespace
}  // namespace gannet::test
