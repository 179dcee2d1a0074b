// `gannet train` while its servers come and go.

#include <csignal>
#include <thread>

#include "tests/serving/support.h"

namespace gannet::test {
namespace {

Arguments Training(const std::string& graph, const fs::path& run) {
  return {GANNET_PROGRAM, "train",     graph, "-o",        run,   "--epochs",  "12", "--batch-size",
          "16",           "--fanouts", "4,3", "--timeout", "300", "--threads", "1"};
}

// Succeeds once the process has written a line with these words.
testing::AssertionResult Says(internal::Process& process, const std::string& words) {
  std::string said;
  while (const std::optional<std::string> line = process.ReadLine(kPatience)) {
    if (line->find(words) != std::string::npos) return testing::AssertionSuccess();
    said += *line + '\n';
  }
  return testing::AssertionFailure() << said;
}

// A server that is killed a few steps into the training. It logs every call into a pipe, which
// fills if it is not read, so the training cannot finish first.
class Doomed {
 public:
  Doomed(const fs::path& folder, const std::string& address)
      : process_(
            {GANNET_PROGRAM, "serve", folder, "--shard", "1", "--listen", address, "--log-calls"},
            {.merge_errors = true}) {
    EXPECT_TRUE(Says(process_, "listening on"));
  }

  void KillAfterSomeSteps() {
    for (int call = 0; call < 10; ++call) EXPECT_TRUE(Says(process_, "Edges from"));
    process_.Signal(SIGKILL);
    process_.Finish(kPatience);
  }

 private:
  internal::Process process_;
};

TEST(ServedTraining, LateRestartedAndLostServersChangeNoWeight) {
  const fs::path folder = Generated(2);
  const auto weights = [](internal::Process& trainer, const fs::path& run) {
    const auto result = trainer.Finish(kPatience);
    EXPECT_EQ(result.status, 0) << result.output;
    return Read(run / "weights.safetensors");
  };
  const fs::path calm_run = NewPath();
  internal::Process calm(Training(folder, calm_run), {.merge_errors = true});
  const std::string undisturbed = weights(calm, calm_run);
  ASSERT_FALSE(undisturbed.empty());

  const ServerProcess even(folder, "0");
  const FreePort odd;
  const std::string servers = "grpc://" + even.address + "," + odd.address;
  {
    const fs::path run = NewPath();
    internal::Process trainer(Training(servers, run), {.merge_errors = true});
    ASSERT_TRUE(Says(trainer, "for shard 1 at " + odd.address));
    Doomed(folder, odd.address).KillAfterSomeSteps();
    ASSERT_TRUE(Says(trainer, "for shard 1 at " + odd.address));
    const ServerProcess restarted(folder, "1", odd.address);
    EXPECT_TRUE(weights(trainer, run) == undisturbed);
  }
  const ServerProcess replica(folder, "1");
  Doomed doomed(folder, odd.address);
  const fs::path run = NewPath();
  internal::Process trainer(Training(servers + "," + replica.address, run), {.merge_errors = true});
  doomed.KillAfterSomeSteps();
  EXPECT_TRUE(Says(trainer, replica.address + " stands in"));
  EXPECT_TRUE(weights(trainer, run) == undisturbed);
}

// The server's log is not read while the graph changes, so the training cannot finish first.
TEST(ServedTraining, AJobKeepsItsGraphOrStopsWithACheckpoint) {
  const fs::path first = Generated(1);
  const fs::path calm = NewPath();
  ASSERT_EQ(
      internal::Process(Training(first, calm), {.merge_errors = true}).Finish(kPatience).status, 0);

  for (const bool kept : {true, false}) {
    const fs::path link = NewPath();
    fs::create_directory_symlink(first, link);
    const FreePort port;
    internal::Process server({GANNET_PROGRAM, "serve", link, "--listen", port.address,
                              "--log-calls", "--keep-seconds", kept ? "3600" : "0"},
                             {.merge_errors = true});
    const fs::path run = NewPath();
    internal::Process trainer(Training("grpc://" + port.address, run), {.merge_errors = true});
    while (!exists(run / "checkpoint.safetensors")) ASSERT_TRUE(Says(server, " from "));
    fs::remove(link);
    fs::create_directory_symlink(Generated(1, 500), link);
    server.Signal(SIGHUP);
    ASSERT_TRUE(Says(server, "now serving"));
    const std::jthread drain([&] { server.Finish(kPatience); });
    const auto result = trainer.Finish(kPatience);
    server.Signal(SIGTERM);

    EXPECT_EQ(result.status, kept ? 0 : 1) << result.output;
    if (!kept) {
      EXPECT_THAT(result.output, HasSubstr("now holds a different graph"));
      EXPECT_EQ(Gannet({"train", first, "-o", run, "--resume"}).status, 0);
    }
    EXPECT_TRUE(Read(run / "weights.safetensors") == Read(calm / "weights.safetensors"));
  }
}

}  // namespace
}  // namespace gannet::test
