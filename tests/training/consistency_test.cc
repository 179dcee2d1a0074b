// `--consistency`, which learns from nodes without their labels.

#include "tests/training/support.h"

namespace gannet::test {
namespace {

// Of 600 nodes in two classes, 12 train, and one of those has no label. A node's columns show its
// class through much noise. With `flip_test` the test nodes have the other class.
fs::path FewLabels(bool flip_test = false) {
  const auto node = [=](int i) {
    const bool tested = i >= 300;
    const char* held_out = tested ? "test" : "val";
    std::string line = Text(i);
    for (int column = 0; column < 8; ++column)
      line += Text(",", Draw(i, column) - 0.65 + (column % 2 == i % 2 ? 0.3 : 0));
    const char* label = (i % 2 == 0) != (flip_test && tested) ? ",a," : ",b,";
    return Text(line, i == 11 ? ",," : label, i < 12 ? "train" : held_out);
  };
  const auto edge = [](int i) { return Text(i % 600, ",", 2 * DrawBelow(300, i, 9) + i % 2); };
  return Imported({"--undirected", "--nodes", CsvFile("id,a,b,c,d,e,f,g,h,label,split", 600, node),
                   "--edges", CsvFile("source,target", 1200, edge)});
}

TEST(Consistency, MakesAModelSurerOfNodesWhoseLabelsItNeverSees) {
  const auto train = [](const fs::path& graph, const char* weight) {
    const fs::path run = NewPath();
    Result({"train", graph, "-o", run, "--recipe", "paper", "--epochs", "150", "--patience", "0",
            "--consistency", weight});
    return run;
  };
  const auto last_validation_loss = [](const fs::path& run) {
    return JsonLines(run / "metrics.jsonl").back()["val_loss"].get<double>();
  };
  const fs::path graph = FewLabels();
  const fs::path run = train(graph, "1");
  EXPECT_LT(last_validation_loss(run), 0.9 * last_validation_loss(train(graph, "0")));
  EXPECT_EQ(Losses(train(FewLabels(/*flip_test=*/true), "1")), Losses(run));
}

TEST(Consistency, GivesOneAnswerWithWholeAndSampledBatches) {
  const fs::path graph = FewLabels();
  ExpectOneAnswer(graph, {"--consistency", "20"});
  ExpectOneAnswer(graph, {"--consistency", "20", "--batch-size", "3", "--fanouts", "3,3"});
}

TEST(Consistency, IsTriedByTuningWhereLabelsAreFew) {
  const auto tried = [](const fs::path& graph) {
    const fs::path run = NewPath();
    Result({"tune", graph, "-o", run, "--trials", "2", "--recipe", "paper", "--epochs", "3"});
    return Read(run / "tuning.json").find("--consistency 1") != std::string::npos;
  };
  EXPECT_TRUE(tried(FewLabels()));
  EXPECT_FALSE(tried(Village().Store()));
}

TEST(Consistency, IsACandidateOfAutoWhereLabelsAreFew) {
  const auto log_of = [](const fs::path& graph) {
    return Gannet({"train", graph, "--patience", "3", "--no-baselines"}).output;
  };
  EXPECT_THAT(log_of(FewLabels()), testing::HasSubstr("consistency 1: val"));
  EXPECT_THAT(log_of(Village().Store()), testing::Not(testing::HasSubstr("consistency")));
}

TEST(Consistency, IsRefusedForOtherTasks) {
  const char* refusal = "--consistency is for nodes that have one class each";
  EXPECT_TRUE(Refuses(2, refusal, {"train", FewLabels(), "--target", "a", "--consistency", "1"}));
  EXPECT_TRUE(Refuses(2, refusal, {"train", FewLabels(), "--task", "link", "--consistency", "1"}));
  EXPECT_TRUE(
      Refuses(2, refusal, {"train", Village{.multi_label = true}.Store(), "--consistency", "1"}));
}

}  // namespace
}  // namespace gannet::test
