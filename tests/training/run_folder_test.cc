// What a run folder holds after each way in which training can end, and whose files it replaces.

#include <csignal>

#include "tests/training/support.h"
#include "training/run/run_record.h"

namespace gannet::test {
namespace {

Arguments Endless(const std::string& graph, const fs::path& run) {
  return {GANNET_PROGRAM, "train",    graph,        "-o", run,
          "--epochs",     "1000000",  "--patience", "0",  "--checkpoint-seconds",
          "1000",         "--timings"};
}

int64_t SavedEpochs(const fs::path& run) {
  const fs::path file = run / "checkpoint.safetensors";
  return std::ssize(internal::ParseRunRecord(Read(file), file).progress.epochs);
}

// Succeeds if the checkpoint has every epoch that ended, and so is not the one of the first step.
testing::AssertionResult SavedAtTheEnd(const fs::path& run) {
  const int64_t ended = std::ssize(JsonLines(run / "metrics.jsonl"));
  if (ended > 0 && SavedEpochs(run) == ended) return testing::AssertionSuccess();
  return testing::AssertionFailure() << SavedEpochs(run) << " of " << ended << " epochs were saved";
}

// Returns once some epochs have ended. The second line of progress comes seconds after the first.
void AwaitSomeEpochs(Process& trainer) {
  AwaitLine(trainer, "] epoch");
  AwaitLine(trainer, "] epoch");
}

TEST(RunFolder, ASignalOfATerminalOrASchedulerSavesTheLastStep) {
  const fs::path graph = Village{}.Store();
  for (const int signal : {SIGHUP, SIGXCPU, SIGUSR1}) {
    const fs::path run = NewPath();
    Process trainer(Endless(graph, run), {.merge_errors = true});
    AwaitLine(trainer, "] epoch");
    trainer.Signal(signal);
    EXPECT_EQ(trainer.Finish(kPatience).status, 1);
    EXPECT_TRUE(SavedAtTheEnd(run)) << "signal " << signal;
  }
}

TEST(RunFolder, AClosedStandardErrorSavesTheLastStep) {
  const fs::path run = NewPath();
  const Arguments pipeline{"bash", "-c", R"("$@" 2>&1 | grep -qF "] epoch")", "bash"};
  Process(pipeline + Endless(Village{}.Store(), run), {}).Finish(kPatience);
  EXPECT_TRUE(SavedAtTheEnd(run));
}

TEST(RunFolder, AServerThatReturnsWithAnotherGraphSavesTheLastStep) {
  const fs::path run = NewPath();
  std::optional<ServerProcess> server(std::in_place, Village{}.Store(), "0");
  const std::string address = server->address;
  const fs::path other = Village{.unlabelled_every = 50}.Store();
  Process trainer(Endless("grpc://" + address, run) + Arguments{"--fanouts", "2,2"},
                  {.merge_errors = true});
  AwaitLine(trainer, "] epoch");
  server.emplace(other, "0", address);
  const auto [status, output] = trainer.Finish(kPatience);
  EXPECT_EQ(status, 1);
  EXPECT_THAT(LastLine(output), HasSubstr("holds a different graph"));
  EXPECT_TRUE(SavedAtTheEnd(run));
}

TEST(RunFolder, EvalTakesTheNewestTrainingWhateverTheFilesTimes) {
  const fs::path graph = Generated();
  for (const Arguments& flags : {Arguments{"--resume"}, {"--force", "--model", "sage"}}) {
    const fs::path run = NewPath();
    const Json first = Result({"train", graph, "-o", run, "--epochs", "1"});
    Process trainer(Endless(graph, run) + flags, {.merge_errors = true});
    AwaitSomeEpochs(trainer);
    trainer.Signal(SIGINT);
    EXPECT_EQ(trainer.Finish(kPatience).status, 1);
    fs::last_write_time(run / "weights.safetensors", fs::file_time_type::clock::now());

    const Json interrupted = Result({"eval", run, graph});
    EXPECT_NE(interrupted["loss"], first["test_loss"]);
    const Json finished = Result({"train", graph, "-o", run, "--resume", "--epochs", "1"});
    EXPECT_EQ(interrupted["loss"], finished["test_loss"]);
    EXPECT_THAT(Gannet({"eval", run, graph}).output, testing::Not(HasSubstr("not finished")));
  }
}

TEST(RunFolder, AFileThatNoRunWroteIsNeverReplaced) {
  const fs::path graph = Village{}.Store();
  for (const char* name :
       {"report.html", "metrics.jsonl", "weights.safetensors", "checkpoint.safetensors"}) {
    const fs::path folder = NewPath();
    Write(folder / name, "the user's own");
    for (const Arguments& flags : {Arguments{}, {"--force"}, {"--resume"}}) {
      EXPECT_TRUE(Refuses(1, "was not written by a training run",
                          Arguments{"train", graph, "-o", folder} + flags));
    }
    EXPECT_EQ(Read(folder / name), "the user's own");
    EXPECT_THAT(NamesIn(folder), ElementsAre(name));
  }
}

TEST(RunFolder, FilesThatAreReplacedKeepTheirModes) {
  const fs::path graph = Village{}.Store();
  const fs::path run = Trained(graph);
  fs::remove(run / "training-data.safetensors");
  for (const fs::path& file : fs::directory_iterator(run)) SetMode(file, 0600);
  Result({"train", graph, "-o", run, "--force", "--epochs", "2"});
  EXPECT_EQ(NamesIn(run).size(), 6U);
  for (const fs::path& file : fs::directory_iterator(run)) EXPECT_EQ(ModeOf(file), 0600) << file;
}

TEST(RunFolder, TheNextCommandReclaimsACopyThatWasLeftForServers) {
  const fs::path graph = Village{}.Store();
  const fs::path temporary = NewPath();
  Write(temporary / ".gannet-staging-killed/graph/shard-0000.gannet", "left");
  const ScopedVariable folder("TMPDIR", temporary);
  Result({"train", graph, "--epochs", "1"});
  EXPECT_THAT(NamesIn(temporary), IsEmpty());
}

}  // namespace
}  // namespace gannet::test
