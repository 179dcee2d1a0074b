// `gannet train` in several real processes, under each launcher.

#include <unistd.h>

#include <csignal>
#include <deque>

#include "base/listening_socket.h"
#include "tests/training/support.h"

namespace gannet::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

Arguments Sampled(const std::string& graph, const fs::path& run, int epochs) {
  return {"train", graph,       "-o",  run,         "--epochs", Text(epochs), "--patience",
          "0",     "--fanouts", "5,3", "--dropout", "0.3",      "--timings"};
}

Arguments Endless(const fs::path& run) {
  return Arguments{GANNET_PROGRAM} + Sampled(Generated(), run, 1000000);
}

// The process of each worker, once all have taken a step.
std::vector<pid_t> AwaitWorkers(Process& launcher, int count) {
  std::vector<pid_t> processes(count);
  for (int i = 0; i < count; ++i) {
    const std::string line = AwaitLine(launcher, ") came up in ");
    processes.at(std::stoi(line.substr(line.find("worker ") + 7))) =
        std::stoi(line.substr(line.find("process ") + 8));
  }
  return processes;
}

std::string FreePort() {
  const auto listener = internal::Listen("127.0.0.1", 0).value_or(internal::ListeningSocket{});
  close(listener.descriptor);
  return Text(listener.port);
}

Process::Options Srun(int task, int tasks, const std::string& port) {
  return {.merge_errors = true,
          .variables = {{"SLURM_JOB_ID", "7"},
                        {"SLURM_PROCID", Text(task)},
                        {"SLURM_LOCALID", Text(task)},
                        {"SLURM_STEP_NUM_TASKS", Text(tasks)},
                        {"SLURM_STEP_NODELIST", "127.0.0.[1-2]"},
                        {"MASTER_PORT", port}}};
}

Arguments Torchrun(const std::string& port) {
  return {Python(), GANNET_TEST_SOURCES "/torchrun_on_loopback.py", "--master-addr=127.0.0.1",
          "--master-port=" + port, "--no-python"};
}

void ExpectSuccess(Process& process) {
  const auto [status, output] = process.Finish(kPatience);
  EXPECT_EQ(status, 0) << output;
}

// A graph on two servers.
struct Served {
  static fs::path InTwoShards() {
    fs::path folder = NewPath();
    EXPECT_EQ(Gannet({"import", Generated(), "--shards", "2", "-o", folder}).status, 0);
    return folder;
  }

  fs::path folder = InTwoShards();
  ServerProcess first{folder, "0"};
  ServerProcess second{folder, "1"};
  std::string graph = "grpc://" + first.address + "," + second.address;
};

TEST(Workers, OneTwoAndThreeTakeTheSameTwentySteps) {
  const fs::path graph = Generated();
  const fs::path alone = NewPath();
  const Json expected = Result(Sampled(graph, alone, 20));
  ASSERT_EQ(expected["steps"], 20);
  for (const Arguments& flags :
       {Arguments{"--backend", "gloo"}, {"--workers", "2", "--shards", "2"}, {"--workers", "3"}}) {
    const fs::path run = NewPath();
    const Json result = Result(Sampled(graph, run, 20) + flags);
    EXPECT_THAT(Losses(run), Pointwise(DoubleNear(1e-4), Losses(alone)));
    EXPECT_NEAR(result["test_loss"], expected["test_loss"], 1e-4);
  }
}

TEST(Train, FeaturesKeptOnTheDeviceChangeNoWeight) {
  const auto edge = [](int row) { return Text(DrawBelow(300, row), ",", DrawBelow(300, row, 1)); };
  const auto node = [](int row) { return Text(row, ",", Draw(row), ",", row % 2 ? "a" : "b"); };
  const fs::path directed = Imported({"--edges", CsvFile("source,target", 1500, edge), "--nodes",
                                      CsvFile("id,x,label", 300, node)});
  const auto noted = [&](int row) {
    return Text(node(row), ",word", DrawBelow(400, row), " and word", DrawBelow(400, row, 1));
  };
  const fs::path sparse = Imported({"--edges", CsvFile("source,target", 1500, edge), "--nodes",
                                    CsvFile("id,x,label,note", 300, noted)});
  for (const auto& [graph, recipe] :
       {std::pair(Generated(), "large"), {directed, "auto"}, {sparse, "auto"}}) {
    const auto weights = [&](const char* megabytes) {
      const ScopedVariable room("GANNET_DEVICE_FEATURES_MB", megabytes);
      const fs::path run = NewPath();
      Result({"train", graph, "-o", run, "--recipe", recipe, "--layers", "2", "--fanouts", "3,3",
              "--batch-size", "64", "--epochs", "3", "--no-baselines"});
      return Weights(run);
    };
    const std::string carried = weights("0");
    EXPECT_TRUE(weights("0.002") == carried) << recipe;
    EXPECT_TRUE(weights("100") == carried) << recipe;
  }
  const ScopedVariable room("GANNET_DEVICE_FEATURES_MB", "lots");
  const auto [status, output] =
      Process(Arguments{GANNET_PROGRAM} + Sampled(Generated(), NewPath(), 1),
              {.merge_errors = true})
          .Finish(kPatience);
  EXPECT_NE(status, 0);
  EXPECT_THAT(output, testing::HasSubstr("must be a number of megabytes"));
}

TEST(Workers, ARunResumesWithAnotherNumberOfThem) {
  const fs::path graph = Village{.unlabelled_every = 4}.Store();
  const Arguments batches{"--batch-size", "7"};  // The last has two seeds.
  const fs::path alone = NewPath();
  Result(Sampled(graph, alone, 4) + batches);
  const fs::path run = NewPath();
  Result(Sampled(graph, run, 2) + batches + Arguments{"--workers", "3"});
  Result({"train", graph, "-o", run, "--resume", "--epochs", "4", "--workers", "2"});
  EXPECT_THAT(Losses(run), Pointwise(DoubleNear(1e-4), Losses(alone)));
  EXPECT_TRUE(Refuses(1, "already holds a run", {"train", graph, "-o", run, "--workers", "2"}));
}

TEST(Workers, TheLauncherNamesTheOneThatWasKilled) {
  const fs::path run = NewPath();
  Process launcher(Endless(run) + Arguments{"--workers", "3"}, {.merge_errors = true});
  kill(AwaitWorkers(launcher, 3)[2], SIGKILL);
  // The workers share its standard error, so this returns only when they are gone too.
  const auto [status, output] = launcher.Finish(kPatience);
  EXPECT_EQ(status, 1);
  EXPECT_EQ(LastLine(output), "gannet: worker 2 was killed by signal 9");
  EXPECT_EQ(Result({"eval", run, Generated(), "--split", "all"})["nodes"], 1200);
}

TEST(Workers, EndWithTheLauncherAndSaveOnASignal) {
  for (const int signal : {SIGINT, SIGKILL}) {
    Process launcher(Endless(NewPath()) + Arguments{"--workers", "2", "--shards", "1"},
                     {.merge_errors = true});
    const std::vector<pid_t> workers = AwaitWorkers(launcher, 2);
    launcher.Signal(signal);
    const auto start = std::chrono::steady_clock::now();
    const auto [status, output] = launcher.Finish(kPatience);
    EXPECT_LT(std::chrono::steady_clock::now() - start, kPatience);  // Nobody kept the pipe open.
    if (signal == SIGKILL) continue;
    EXPECT_EQ(status, 1);
    EXPECT_THAT(output, HasSubstr("saved step"));
    EXPECT_EQ(LastLine(output), "gannet: stopped by a signal");
  }
}

TEST(Workers, UnderSrunEveryOtherFailsWhenOneIsKilled) {
  const fs::path run = NewPath();
  const Arguments command = Endless(run);
  const std::string port = FreePort();
  std::deque<Process> tasks;
  for (int task = 0; task < 3; ++task) tasks.emplace_back(command, Srun(task, 3, port));
  for (Process& task : tasks) AwaitLine(task, "came up");
  tasks[1].Signal(SIGKILL);
  for (const int task : {0, 2}) {
    const auto [status, output] = tasks[task].Finish(kPatience);
    EXPECT_EQ(status, 1);
    EXPECT_THAT(output, HasSubstr(Text("gannet: worker ", task, " has no contact with the other")));
  }
  const std::string epochs = Text(Losses(run).size() + 2);
  EXPECT_EQ(Result({"train", command[2], "-o", run, "--resume", "--epochs", epochs})["steps"],
            std::stoi(epochs));
}

TEST(Workers, ThatWereGivenDifferentFlagsAllRefuse) {
  const Arguments command = Endless(NewPath());
  const std::string port = FreePort();
  std::deque<Process> tasks;
  for (int task = 0; task < 2; ++task) {
    tasks.emplace_back(command + Arguments{"--batch-size", Text(50 + task)}, Srun(task, 2, port));
  }
  for (Process& task : tasks) {
    EXPECT_THAT(task.Finish(kPatience).output,
                HasSubstr("workers 0 and 1 have different settings"));
  }
}

TEST(Workers, OnGraphsOfOneSizeWithOtherLabelsAllRefuse) {
  const std::array graphs{Village{}.Store(), Village{.unlabelled_every = 50}.Store()};
  const std::string port = FreePort();
  std::deque<Process> tasks;
  for (int task = 0; task < 2; ++task) {
    tasks.emplace_back(Arguments{GANNET_PROGRAM, "train", graphs[task]}, Srun(task, 2, port));
  }
  for (Process& task : tasks) {
    const auto [status, output] = task.Finish(kPatience);
    EXPECT_EQ(status, 1);
    EXPECT_THAT(output, HasSubstr("workers 0 and 1 have different graphs"));
  }
}

TEST(Workers, AMissingOneIsNamed) {
  Process first(Endless(NewPath()) + Arguments{"--worker-timeout", "1"}, Srun(0, 3, FreePort()));
  const auto [status, output] = first.Finish(kPatience);
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("workers 1, 2 did not join within 1 s"));
}

TEST(Workers, OneOfAnotherJobIsTurnedAwayAndDisturbsNothing) {
  const Arguments command = Arguments{GANNET_PROGRAM} + Sampled(Generated(), NewPath(), 2);
  const std::string port = FreePort();
  Process first(command, Srun(0, 2, port));
  for (const auto& [name, value] :
       {std::pair("SLURM_JOB_ID", "8"), {"SLURM_STEP_NUM_TASKS", "3"}, {"GANNET_JOB", "other"}}) {
    Process::Options stray = Srun(1, 2, port);
    stray.variables[name] = value;
    const auto [status, output] = Process(command, stray).Finish(kPatience);
    EXPECT_EQ(status, 1);
    EXPECT_THAT(output, HasSubstr("are of another job")) << name;
  }
  Process second(command, Srun(1, 2, port));
  ExpectSuccess(first);
  ExpectSuccess(second);
}

// What a launcher without a store tells its only worker.
Process::Options Restart(const std::string& launcher, int count) {
  return {.merge_errors = true,
          .variables = {
              {"TORCHELASTIC_RUN_ID", "none"},
              {"TORCHELASTIC_RESTART_COUNT", Text(count)},
              {"TORCHELASTIC_ERROR_FILE", Text(launcher, "/attempt_", count, "/0/error.json")}}};
}

TEST(Torchrun, ARestartContinuesItsOwnRunOrTuningDespiteForceAndNoOther) {
  const fs::path graph = Generated();
  const Arguments tune{"tune", graph, "--trials", "1", "--epochs", "2", "-o", NewPath()};
  for (const auto& [arguments, work] :
       {std::pair(Sampled(graph, NewPath(), 2), "came up in"), {tune, "trial 1: "}}) {
    const auto starts_over = [&](const Process::Options& options) {
      const auto [status, output] =
          Process(Arguments{GANNET_PROGRAM} + arguments + Arguments{"--force"}, options)
              .Finish(kPatience);
      EXPECT_EQ(status, 0) << output;
      return output.find(work) != std::string::npos;
    };
    EXPECT_TRUE(starts_over(Restart("/logs/a", 0)));
    EXPECT_FALSE(starts_over(Restart("/logs/a", 1)));
    EXPECT_FALSE(starts_over(Restart("/logs/a", 2)));
    EXPECT_TRUE(starts_over(Restart("/logs/b", 1)));
  }
}

TEST(Torchrun, RestartsAKilledWorkerAndEndsWithTheSameWeights) {
  const Served served;
  const fs::path expected = NewPath();
  Result(Sampled(served.folder, expected, 150) + Arguments{"--workers", "2"});
  const fs::path run = NewPath();
  Process torchrun(Torchrun(FreePort()) +
                       Arguments{"--nproc-per-node=2", "--max-restarts=1", GANNET_PROGRAM} +
                       Sampled(served.graph, run, 150),
                   {.merge_errors = true});
  kill(AwaitWorkers(torchrun, 2)[0], SIGKILL);
  AwaitLine(torchrun, "resuming");
  ExpectSuccess(torchrun);
  EXPECT_TRUE(Weights(run) == Weights(expected));
  EXPECT_EQ(Read(run / "metrics.jsonl"), Read(expected / "metrics.jsonl"));
}

TEST(Torchrun, TwoLaunchersActAsTwoNodes) {
  const Served served;
  const fs::path expected = NewPath();
  Result(Sampled(served.folder, expected, 10) + Arguments{"--workers", "2"});
  const Arguments torchrun = Torchrun(FreePort()) + Arguments{"--nnodes=2", "--nproc-per-node=1"};
  const std::array runs{NewPath(), NewPath()};  // The nodes share no files.
  std::deque<Process> nodes;
  for (int node = 0; node < 2; ++node) {
    nodes.emplace_back(torchrun + Arguments{Text("--node-rank=", node), GANNET_PROGRAM} +
                           Sampled(served.graph, runs[node], 10),
                       Process::Options{.merge_errors = true});
  }
  for (Process& node : nodes) ExpectSuccess(node);
  EXPECT_TRUE(Weights(runs[0]) == Weights(expected));
  EXPECT_FALSE(fs::exists(runs[1]));
}

}  // namespace
}  // namespace gannet::test
