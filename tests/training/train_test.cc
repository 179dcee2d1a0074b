// `gannet train`, its run folder and `gannet doctor`, as real processes.

#include <csignal>

#include "gannet/datasets.h"
#include "tests/support/help.h"
#include "tests/training/support.h"
#include "training/doctor/library_versions.h"

namespace gannet::test {
namespace {

// Cora from the samples or, without them, from the cache that `./run test` has filled.
struct OfflineCora {
  OfflineCora() {
    if (!Samples().empty()) samples.emplace(Samples());
  }

  std::optional<Offline> samples;
  ScopedVariable url{"GANNET_DATA_URL", "file://" + NewPath().string()};
  ScopedVariable no_index{"PIP_NO_INDEX", "1"};
};

TEST(Train, TheHelpDescribesEveryFlagAndShowsExamples) {
  for (const char* command : {"train", "eval", "predict", "doctor"}) ExpectCompleteHelp({command});
  EXPECT_THAT(
      Gannet({"train", "--help"}).output,
      HasSubstr("(default: chosen by auto; paper 0.6; tutorial 0.0; small 0.1; large 0.0)"));
}

TEST(Train, SampledBatchesLearnTheSameWeightsOnAnySharding) {
  const fs::path graph = Generated();
  const auto train = [&](const fs::path& run, const Arguments& more) {
    Arguments arguments{"train",        graph, "-o",        run,   "--epochs",  "12",
                        "--batch-size", "110", "--fanouts", "8,5", "--dropout", "0.1"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return Result(arguments);
  };
  const fs::path embedded = NewPath();
  const Json result = train(embedded, {});
  EXPECT_GT(result["test_accuracy"], 0.6);  // Chance is a third.
  EXPECT_EQ(Result({"eval", embedded, graph})["test_accuracy"], result["test_accuracy"]);
  EXPECT_EQ(Result({"eval", embedded, graph, "--split", "val"})["loss"], result["val_loss"]);
  const std::string metrics = Read(embedded / "metrics.jsonl");
  EXPECT_EQ(std::ranges::count(metrics, '\n'), 12);
  EXPECT_EQ(Json::parse(LastLine(metrics))["epoch"], 12);

  const fs::path served = NewPath();
  train(served, {"--shards", "3", "--threads", "3"});
  EXPECT_TRUE(Weights(served) == Weights(embedded));
  train(served, {"--seed", "1", "--force"});
  EXPECT_FALSE(Read(served / "metrics.jsonl") == metrics);
}

TEST(Train, CoraReachesThePapersAccuracyEmbeddedAndServed) {
  const OfflineCora cora;
  const fs::path embedded = NewPath();
  const fs::path served = NewPath();
  const Json result = Result({"train", "cora", "-o", embedded});
  // Seeds spread by about 0.006 around 0.83.
  EXPECT_GT(result["test_accuracy"], 0.81);
  EXPECT_EQ(Result({"train", "cora", "--shards", "2", "-o", served})["test_accuracy"],
            result["test_accuracy"]);
  EXPECT_TRUE(Weights(served) == Weights(embedded));
  EXPECT_EQ(Result({"eval", embedded, "cora"})["test_accuracy"], result["test_accuracy"]);
}

TEST(Train, TheTutorialGivesOnlyATrainingFigure) {
  const OfflineCora cora;
  const fs::path run = NewPath();
  const Json result = Result({"train", "cora", "--recipe", "tutorial", "-o", run});
  EXPECT_GE(result["train_accuracy"], 0.86);
  EXPECT_LE(result["train_loss"], 0.66);
  EXPECT_EQ(result["epochs"], 100);
  EXPECT_FALSE(result.contains("test_accuracy"));
  EXPECT_EQ(Result({"eval", run, "cora"})["train_accuracy"], result["train_accuracy"]);
  EXPECT_FALSE(Result({"eval", run, "cora", "--split", "test"}).contains("test_accuracy"));
}

TEST(Train, ItsServersAnswerNobodyElseAndEndWhenItIsKilled) {
  internal::Process trainer({GANNET_PROGRAM, "train", Generated(), "--shards", "2", "--patience",
                             "0", "--epochs", "100000"},
                            {.merge_errors = true});
  std::string line;
  while (!line.starts_with("started")) line = trainer.ReadLine(kPatience).value_or("started");
  const std::string address = line.substr(line.rfind(' ') + 1);
  ASSERT_THAT(address, testing::StartsWith("127.0.0.1:"));
  EXPECT_TRUE(Refuses(1, "needs a token", {"info", "grpc://" + address}));
  trainer.Signal(SIGKILL);
  // The servers share its standard error, so this returns only when they are gone too.
  EXPECT_EQ(trainer.Finish(kPatience).status, 128 + SIGKILL);
  EXPECT_TRUE(Refuses(1, "did not answer", {"train", "grpc://" + address, "--timeout", "0.3"}));
}

TEST(Train, EachMistakeGivesOneMessage) {
  const fs::path graph = Generated();
  const fs::path run = NewPath();
  EXPECT_TRUE(Refuses(1, "no such folder", {"train", NewPath(), "-o", run}));
  EXPECT_TRUE(Refuses(2, "--epoch", {"train", graph, "--epoch", "3"}));
  EXPECT_TRUE(Refuses(2, "--epochs", {"train", graph, "--epochs", "0"}));
  EXPECT_TRUE(Refuses(2, "--dropout", {"train", graph, "--dropout", "1"}));
  EXPECT_TRUE(Refuses(2, "--device", {"train", graph, "--device", "tpu"}));
  EXPECT_TRUE(Refuses(2, "--heads is for gat", {"train", graph, "--model", "gcn", "--heads", "2"}));
  EXPECT_TRUE(
      Refuses(2, "one number for each", {"train", graph, "--layers", "3", "--fanouts", "2"}));
  EXPECT_TRUE(Refuses(2, "--resume needs -o", {"train", graph, "--resume"}));
  EXPECT_TRUE(Refuses(1, "has no labels", {"train", Store({{1, 2}})}));
  EXPECT_TRUE(Refuses(1, "lower the learning rate", {"train", graph, "--learning-rate", "1e30"}));
  EXPECT_TRUE(Refuses(1, "not a run", {"eval", run, graph}));

  Result({"train", graph, "-o", run, "--epochs", "1"});
  EXPECT_TRUE(Refuses(1, "--force", {"train", graph, "-o", run}));
  EXPECT_TRUE(Refuses(1, "trained on 40 features", {"eval", run, Generated(5)}));
  std::string weights = Weights(run);
  weights.back() ^= 1;
  Write(run / "weights.safetensors", weights);
  EXPECT_TRUE(Refuses(1, "checksum", {"eval", run, graph}));
  fs::resize_file(run / "weights.safetensors", weights.size() - 1);
  EXPECT_TRUE(Refuses(1, "it ends within", {"eval", run, graph}));
}

TEST(Train, RefusesLabelsThatAreAllAlike) {
  const fs::path graph = Imported({"--edges", Case("one-class/edges.csv"), "--nodes",
                                   Case("one-class/nodes.csv"), "--undirected"});
  EXPECT_TRUE(Refuses(1, "--label-column", {"train", graph}));
}

TEST(Train, PicksTheEpochOfSeveralLabelsByMicroF1) {
  const Json result = Result(
      {"train",
       Imported({"--edges", Case("multilabel-score/edges.csv"), "--nodes",
                 Case("multilabel-score/nodes.csv"), "--undirected", "--label-separator", "|"}),
       "--recipe", "small"});
  EXPECT_GT(result["test_macro_f1"], 0.15);  // Giving no class at all has the best accuracy, and 0.
  EXPECT_GT(result["test_micro_f1"], 0.15);
}

TEST(Train, NamesWhatMadeADeepModelOverflowAndSavesNothingOfIt) {
  const fs::path run = NewPath();
  EXPECT_TRUE(Refuses(1, "lower --dropout or --layers",
                      {"train", Generated(), "--recipe", "paper", "--layers", "40", "-o", run}));
  EXPECT_THAT(NamesIn(run), IsEmpty());
}

TEST(Train, NamesTheLimitThatItMeets) {
  const fs::path graph = Generated();
  const auto message = [&](const std::string& limit, const Arguments& flags) {
    const auto result =
        GannetAfter("ulimit " + limit, Arguments{"train", graph, "--epochs", "1"} + flags);
    EXPECT_EQ(result.status, 1) << result.output;
    return LastLine(result.output);
  };
  EXPECT_THAT(message("-v 5000000", {"--hidden", "65536", "--heads", "1", "--layers", "4"}),
              testing::AllOf(HasSubstr("weights and needs 1374"), HasSubstr("may use 5.1 GB")));
  EXPECT_THAT(message("-f 10", {"-o", NewPath()}), HasSubstr("File too large"));
  EXPECT_TRUE(Refuses(2, "64 heads of 65536 make a layer wider than the limit of 65536",
                      {"train", graph, "--hidden", "65536", "--heads", "64"}));
}

TEST(Train, TimesItsOwnStartAndOnlyWhenAsked) {
  const Arguments train{"train", Village{}.Store(), "--epochs", "1"};
  EXPECT_THAT(Gannet(train).output, testing::Not(HasSubstr("came up")));
  EXPECT_THAT(Gannet(train + Arguments{"--timings"}).output, HasSubstr("came up"));
}

TEST(Train, ChoosesItsDefaultsToSuitTheGraph) {
  const auto log = [](const fs::path& graph) {
    const auto result = Gannet({"train", graph, "--epochs", "1", "--no-baselines"});
    EXPECT_EQ(result.status, 0) << result.output;
    return result.output;
  };
  const std::string small = log(Village{.classes = {"no", "yes"}, .edge_features = true}.Store());
  EXPECT_THAT(small,
              testing::AllOf(HasSubstr("one batch, whole neighbourhoods"),
                             HasSubstr("edges: features (2 numbers)"), HasSubstr("ROC AUC")));
  const fs::path large = NewPath();
  GenerateGraph(large, {.nodes = 200'000, .edges = 1000, .features = 2, .classes = 3});
  EXPECT_THAT(log(large), HasSubstr("batches of 1024, fanouts 15, 10"));
  const fs::path many_classes = NewPath();
  GenerateGraph(many_classes, {.nodes = 8000, .edges = 1000, .features = 2, .classes = 7000});
  EXPECT_THAT(log(many_classes), HasSubstr("batches of 256"));

  const Json only_train = Result({"train", Village{.splits = {"train"}}.Store()});
  EXPECT_EQ(only_train["epochs"], 200);
  EXPECT_FALSE(only_train.contains("val_accuracy") || only_train.contains("test_accuracy"));
  EXPECT_THAT(log(Village{.splits = {}}.Store()), HasSubstr("only training figures"));
  EXPECT_TRUE(Refuses(1, "has no labels", {"train", Village{.labels = false}.Store()}));
  EXPECT_TRUE(Refuses(1, "no labelled node in split \"train\"",
                      {"train", Village{.unlabelled_every = 1}.Store()}));
}

TEST(Checkpoint, ASignalSavesAndResumingEndsAsIfNothingHadHappened) {
  const fs::path graph = Generated();
  const Arguments flags{"--batch-size", "120", "--fanouts",  "5,3",
                        "--dropout",    "0.3", "--patience", "0"};
  const fs::path run = NewPath();
  Process trainer(
      Arguments{GANNET_PROGRAM, "train", graph, "-o", run, "--epochs", "1000000", "--timings"} +
          flags,
      {.merge_errors = true});
  AwaitLine(trainer, "came up");
  trainer.Signal(SIGSTOP);
  EXPECT_TRUE(Refuses(1, "another trainer", {"train", graph, "-o", run, "--force"}));
  trainer.Signal(SIGTERM);
  trainer.Signal(SIGCONT);
  AwaitLine(trainer, "saved step");
  EXPECT_EQ(trainer.Finish(kPatience).status, 1);
  EXPECT_THAT(Read(run / "report.html"), HasSubstr("Not finished"));

  const std::string epochs = Text(JsonLines(run / "metrics.jsonl").size() + 3);
  const fs::path straight = NewPath();
  Result(Arguments{"train", graph, "-o", straight, "--epochs", epochs, "--resume"} + flags);
  const Json result = Result({"train", graph, "-o", run, "--resume", "--epochs", epochs});
  EXPECT_TRUE(Weights(run) == Weights(straight));
  EXPECT_EQ(Read(run / "metrics.jsonl"), Read(straight / "metrics.jsonl"));
  EXPECT_EQ(Result({"train", graph, "-o", run, "--resume"})["test_loss"], result["test_loss"]);

  EXPECT_TRUE(Refuses(1, "its seed is 0, and this run's is 4",
                      {"train", graph, "-o", run, "--resume", "--seed", "4"}));
  const fs::path checkpoint = run / "checkpoint.safetensors";
  fs::resize_file(checkpoint, fs::file_size(checkpoint) - 1);
  EXPECT_TRUE(Refuses(1, "is damaged", {"train", graph, "-o", run, "--resume"}));
  EXPECT_TRUE(Weights(run) == Weights(straight));
}

// tests/data/run-v1 was written by the first version of the run format, and must load for good.
TEST(Checkpoint, OfVersionOneEvaluatesAndResumes) {
  const fs::path data = GANNET_TEST_DATA;
  const fs::path graph = data / "graph-v1/named";
  const fs::path run = NewPath();
  fs::copy(data / "run-v1", run);
  EXPECT_NEAR(Result({"eval", run, graph, "--split", "train"})["loss"], 0.404347, 1e-5);
  Result({"train", graph, "-o", run, "--resume", "--epochs", "6"});
  const std::vector<Json> metrics = JsonLines(run / "metrics.jsonl");
  ASSERT_EQ(metrics.size(), 6U);
  EXPECT_NEAR(metrics[5]["loss"], 0.601159, 1e-5);  // That of six epochs without a stop.
}

TEST(Checkpoint, OfVersionTwoKeepsItsEncoders) {
  const fs::path data = GANNET_TEST_DATA;
  const fs::path graph = data / "graph-v1/columns";
  const fs::path run = NewPath();
  fs::copy(data / "run-v2", run);
  EXPECT_NEAR(Result({"eval", run, graph})["loss"], 0.626617, 1e-5);
  EXPECT_EQ(Result({"train", graph, "-o", run, "--resume", "--epochs", "5"})["steps"], 5);
}

TEST(Checkpoint, OfVersionTwoKeepsItsEmbeddings) {
  const fs::path data = GANNET_TEST_DATA;
  EXPECT_NEAR(Result({"eval", data / "run-v2-links", data / "graph-v1/columns"})["loss"], 2.53443,
              1e-4);
}

TEST(Checkpoint, OfVersionOneKnowsItsGraphByItsValidationLoss) {
  const fs::path graph = GANNET_TEST_DATA "/graph-v1/columns";
  const fs::path run = NewPath();
  fs::copy(GANNET_TEST_DATA "/run-v1-validated", run);
  const Arguments tables{"--edges", Case("column-order/edges.csv"), "--nodes",
                         Case("column-order/nodes.csv"), "--undirected"};
  for (const fs::path& same : {graph, Imported(tables)}) {
    EXPECT_NEAR(Result({"eval", run, same})["loss"], 0.118726, 1e-5);
  }
  const fs::path other_split = Imported(tables + Arguments{"--seed", "1"});
  EXPECT_TRUE(Refuses(1, "--resume on the run's own graph", {"eval", run, other_split}));
  EXPECT_TRUE(Refuses(1, "cannot resume", {"train", other_split, "-o", run, "--resume"}));
  EXPECT_EQ(JsonLines(Predicted(run, other_split)).size(), 40U);

  EXPECT_EQ(Result({"train", graph, "-o", run, "--resume"})["steps"], 3);
  EXPECT_EQ(Result({"eval", run, other_split, "--split", "all"})["nodes"], 16);
  const fs::path directed = Imported({tables.begin(), tables.end() - 1});
  EXPECT_TRUE(Refuses(1, "--undirected", {"eval", run, directed}));
}

TEST(Report, TensorBoardReadsEachEpochOnceAndThePageStandsAlone) {
  const fs::path graph = Generated();
  const fs::path run = NewPath();
  Result({"train", graph, "-o", run, "--epochs", "100", "--patience", "0"});
  Result({"train", graph, "-o", run, "--epochs", "130", "--resume"});
  const auto read =
      Process({Python(), GANNET_TEST_SOURCES "/read_events.py", run}, {}).Finish(kPatience);
  ASSERT_EQ(read.status, 0);
  const Json scalars = Json::parse(LastLine(read.output));
  const std::vector<Json> metrics = JsonLines(run / "metrics.jsonl");
  for (const auto& [tag, key] :
       {std::pair{"loss/train", "loss"}, {"macro_f1/val", "val_macro_f1"}}) {
    ASSERT_EQ(scalars[tag].size(), 130U);
    for (size_t i = 0; i < 130; ++i) {
      EXPECT_EQ(scalars[tag][i], Json({metrics.at(i)["epoch"], metrics[i][key].get<float>()}));
    }
  }
  const std::string page = Read(run / "report.html");
  for (const char* part : {"<polyline", "Confusion matrix", "Waiting for data", "All-reduce"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
  for (const char* outside : {"src=", "href=", "url(", "<script"}) {
    EXPECT_THAT(page, testing::Not(HasSubstr(outside)));
  }
}

TEST(Doctor, NamesTheLibrariesAndExplainsOneThatDoesNotLoad) {
  const auto [status, output] = Gannet({"doctor"});
  EXPECT_EQ(status, 0);
  for (const char* part : {"LibTorch  built with 2.", "/libtorch_cpu.so", "/libgrpc++.so", "CUDA",
                           "NCCL", "SIMD", "cores"}) {
    EXPECT_THAT(output, HasSubstr(part));
  }
  if (output.find("cuda:0") == std::string::npos) {
    EXPECT_TRUE(Refuses(1, "CUDA", {"train", Generated(), "--device", "cuda", "--workers", "2"}));
  }

  // A real library of the right name, without LibTorch's symbols.
  const fs::path folder = NewPath();
  fs::create_directory(folder);
  const size_t grpc = output.find(" from ", output.find("gRPC")) + 6;
  fs::copy_file(output.substr(grpc, output.find('\n', grpc) - grpc), folder / "libtorch_cpu.so");
  const ScopedVariable path("LD_LIBRARY_PATH", folder);
  const std::string cause = "cannot start with " + (folder / "libtorch_cpu.so").string();
  EXPECT_TRUE(Refuses(1, cause, {"train", "cora"}));
  EXPECT_THAT(Gannet({"doctor"}).output,
              testing::AllOf(HasSubstr("gRPC      built with"), HasSubstr(cause)));
}

TEST(Doctor, AnotherMinorVersionIsAProblem) {
  EXPECT_EQ(internal::CompareVersions("X", "2.11.0", "2.11.3", "libc.", 2).problem, "");
  EXPECT_THAT(internal::CompareVersions("X", "2.11.0", "2.1.0", "libc.", 2).problem,
              HasSubstr("built with X 2.11.0 and has loaded 2.1.0 from /"));
}

}  // namespace
}  // namespace gannet::test
