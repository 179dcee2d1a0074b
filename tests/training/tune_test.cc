// `gannet tune` and `gannet train --repeats`.

#include <csignal>
#include <limits>

#include "tests/training/support.h"
#include "training/tuning/pruning.h"

namespace gannet::test {
namespace {

// The label follows x, through noise. With `flip_test` the test nodes have the other one.
fs::path Noisy(bool flip_test = false) {
  const auto node = [=](int i) {
    const char* split = i % 4 < 2 ? "train" : i % 4 == 2 ? "val" : "test";
    const bool high = Draw(i) + 0.5 * Draw(i, 1) > 0.75;
    return Text(i, ",", Draw(i), ",", Draw(i, 2), high != (flip_test && i % 4 == 3) ? ",a," : ",b,",
                split);
  };
  const auto edge = [](int i) { return Text(i, ",", DrawBelow(480, i, 3)); };
  return Imported({"--undirected", "--nodes", CsvFile("id,x,y,label,split", 480, node), "--edges",
                   CsvFile("source,target", 480, edge)});
}

Arguments Tuning(const fs::path& graph, const fs::path& run, const char* trials) {
  return {"tune",     graph, "-o",       run,   "--trials",      trials,
          "--layers", "2",   "--epochs", "100", "--no-baselines"};
}

// Without their times.
Json TrialsOf(const fs::path& run) {
  Json trials = Json::parse(Read(run / "tuning.json"))["trials"];
  for (Json& trial : trials) trial.erase("seconds");
  return trials;
}

double MeanOfSeeds(const Json& trial) {
  double sum = trial["merit"];
  for (const double merit : trial["repeats"]) sum += merit;
  return sum / static_cast<double>(1 + trial["repeats"].size());
}

TEST(Tune, KeepsTheBestOnValidationAndNeverLooksAtTheTest) {
  const fs::path graph = Noisy();
  const fs::path run = NewPath();
  const Json result = Result(Tuning(graph, run, "10"));
  const Json trials = TrialsOf(run);
  ASSERT_EQ(trials.size(), 10U);
  const Json best = *std::ranges::max_element(trials, {}, MeanOfSeeds);
  EXPECT_EQ(best["repeats"].size(), 3U);
  EXPECT_NEAR(result["val_loss"], best["val_loss"], 1e-6);
  EXPECT_EQ(result["flags"], best["flags"]);
  EXPECT_TRUE(
      std::ranges::any_of(trials, [](const Json& trial) { return trial["end"] == "behind"; }));
  EXPECT_EQ(Result({"eval", run, graph})["loss"], result["test_loss"]);
  for (const fs::path& entry : fs::directory_iterator(run)) EXPECT_FALSE(is_directory(entry));

  const fs::path flipped = NewPath();
  EXPECT_LT(Result(Tuning(Noisy(/*flip_test=*/true), flipped, "10"))["test_roc_auc"], 0.3);
  EXPECT_EQ(TrialsOf(flipped), trials);
}

TEST(Tune, RepeatsATrialWithTheNextSeedsOnlyWhileItLeads) {
  const fs::path graph = Noisy();
  const fs::path run = NewPath();
  Result(Tuning(graph, run, "8"));
  const Json trials = TrialsOf(run);
  double leader = std::numeric_limits<double>::lowest();
  for (const Json& trial : trials) {
    EXPECT_TRUE(trial["merit"] >= leader || trial["repeats"].empty()) << trial;
    EXPECT_TRUE(MeanOfSeeds(trial) <= leader || trial["repeats"].size() == 3) << trial;
    leader = std::max(leader, MeanOfSeeds(trial));
  }
  const fs::path second_seed = NewPath();
  Result(Tuning(graph, second_seed, "1") + Arguments{"--seed", "1"});
  EXPECT_EQ(TrialsOf(second_seed)[0]["merit"], trials[0]["repeats"][0]);
}

TEST(Tune, ResumesToTheSameModel) {
  const fs::path graph = Noisy();
  const fs::path whole = NewPath();
  Result(Tuning(graph, whole, "6"));

  const fs::path run = NewPath();
  Process interrupted(Arguments{GANNET_PROGRAM} + Tuning(graph, run, "1000"),
                      {.merge_errors = true});
  AwaitLine(interrupted, "trial 1:");
  interrupted.Signal(SIGINT);
  const auto stopped = interrupted.Finish(kPatience);
  EXPECT_NE(stopped.status, 0);
  EXPECT_TRUE(Refuses(1, "--resume", Tuning(graph, run, "6")));
  EXPECT_TRUE(Refuses(1, "not tuned with that seed",
                      Tuning(graph, run, "6") + Arguments{"--resume", "--seed", "3"}));
  Result({"tune", graph, "-o", run, "--resume", "--trials", "4"});
  Result({"tune", graph, "-o", run, "--resume", "--trials", "6"});
  EXPECT_EQ(TrialsOf(run), TrialsOf(whole));
  EXPECT_TRUE(Weights(run) == Weights(whole));
}

TEST(Tune, EndsWithItsMinutesAndWorksForLinksOnSeveralWorkers) {
  const fs::path graph = Noisy();
  EXPECT_EQ(Result({"tune", graph, "-o", NewPath(), "--minutes", "0.001", "--epochs", "100000",
                    "--patience", "0", "--no-baselines"})["trials"],
            1);
  const fs::path run = NewPath();
  const Json result = Result({"tune", graph, "-o", run, "--task", "link", "--trials", "3",
                              "--epochs", "2", "--workers", "2", "--no-baselines"});
  EXPECT_EQ(TrialsOf(run).size(), 3U);
  EXPECT_NEAR(Result({"eval", run, graph})["test_mrr"], result["test_mrr"], 1e-6);
}

TEST(Tune, RefusesAGraphWithoutValidationAndKeepsAnotherRun) {
  const fs::path graph = Village{.splits = {"train"}}.Store();
  EXPECT_TRUE(Refuses(1, "needs a validation split", {"tune", graph, "-o", NewPath()}));
  const fs::path run = Trained(graph);
  const std::string weights = Weights(run);
  EXPECT_TRUE(Refuses(1, "no tuning", {"tune", graph, "-o", run, "--resume"}));
  EXPECT_TRUE(Refuses(1, "needs a validation split", {"tune", graph, "-o", run, "--force"}));
  EXPECT_TRUE(Weights(run) == weights);
}

TEST(Tune, ATrialIsBehindOnlyIfMostOfThreeWereAhead) {
  const auto trial = [](double first) { return internal::TrialRecord{.curve = {first, 0.99}}; };
  EXPECT_TRUE(internal::IsBehind({0.6}, {trial(0.7), trial(0.8), trial(0.5)}));
  EXPECT_FALSE(internal::IsBehind({0.75}, {trial(0.7), trial(0.8), trial(0.5)}));
  EXPECT_FALSE(internal::IsBehind({0.6}, {trial(0.7), trial(0.8)}));
}

TEST(Repeats, GiveTheMeanAndSpreadOfSingleRunsAndSaveTheFirst) {
  const fs::path graph = Noisy();
  const Arguments train{"train", graph, "--epochs", "10", "--layers", "2", "--no-baselines"};
  const fs::path run = NewPath();
  const Json result = Result(train + Arguments{"--repeats", "2", "--seed", "5", "-o", run});
  const double first = Result(train + Arguments{"--seed", "5"})["test_loss"];
  const double second = Result(train + Arguments{"--seed", "6"})["test_loss"];
  EXPECT_NE(first, second);
  EXPECT_EQ(result["test_loss_values"], Json({first, second}));
  EXPECT_NEAR(result["test_loss_mean"], (first + second) / 2, 1e-12);
  EXPECT_NEAR(result["test_loss_std"], std::abs(first - second) / std::sqrt(2), 1e-12);
  EXPECT_EQ(Result({"eval", run, graph})["loss"], first);
}

}  // namespace
}  // namespace gannet::test
