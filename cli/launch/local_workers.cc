#include "cli/launch/local_workers.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <iostream>
#include <optional>
#include <thread>

#include "base/clock.h"
#include "base/fail.h"
#include "base/process.h"
#include "cli/common/command_line.h"
#include "cli/common/programs.h"
#include "cli/common/trainer_commands.h"
#include "cli/launch/local_servers.h"
#include "training/distributed/rendezvous.h"
#include "training/loop/stop_signals.h"

namespace gannet::cli {
namespace {

using internal::Clock;
using internal::Process;
using internal::Text;

constexpr const char* kGraphVariable = "GANNET_LAUNCHER_GRAPH";
constexpr const char* kTokenVariable = "GANNET_LAUNCHER_TOKEN_FILE";
constexpr std::string_view kFailed = "failed with code ";
constexpr size_t kLongestMessage = 4000;    // It must fit the pipe, which is read at the end.
constexpr std::chrono::seconds kGrace(30);  // For the others to save, once one has ended.

struct Worker {
  Worker(const std::vector<std::string>& command, const Process::Options& options)
      : process(command, options) {}

  Process process;
  std::optional<Process::Result> result;
  int sent = 0;  // The last signal from here.
};

void SignalAll(std::deque<Worker>& workers, int signal) {
  for (Worker& worker : workers) {
    if (worker.result) continue;
    worker.sent = signal;
    worker.process.Signal(signal);
  }
}

void AwaitAll(std::deque<Worker>& workers) {
  const internal::StopSignals signals;
  std::optional<Clock::time_point> deadline;
  bool stopping = false;
  for (size_t running = workers.size(); running > 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    for (Worker& worker : workers) {
      if (worker.result || !worker.process.Ended()) continue;
      --running;
      const int status = worker.result.emplace(worker.process.Finish(kGrace)).status;
      if (status != 0 && !deadline) deadline = Clock::now() + kGrace;
    }
    if (!stopping && (deadline || signals.received() != 0)) {
      stopping = true;
      SignalAll(workers, SIGTERM);
    }
    if (deadline && Clock::now() > *deadline) SignalAll(workers, SIGKILL);
  }
}

// Of the failures, the user should read the one that caused the others.
enum class Blame : uint8_t { kNone, kLostContact, kStopped, kOwn };

struct Failure {
  Blame blame = Blame::kNone;
  ErrorCode code = ErrorCode::kUnavailable;
  std::string message;
};

Failure FailureOf(const Process::Result& result, int sent, size_t rank) {
  if (result.status == 0) return {};
  if (const size_t start = result.output.rfind(kFailed); start != std::string::npos) {
    std::istringstream report(result.output.substr(start + kFailed.size()));
    int code = 0;
    Failure failure{Blame::kOwn};
    std::getline(report >> code >> std::ws, failure.message, '\0');
    failure.code = static_cast<ErrorCode>(code);
    if (failure.message == internal::kStopped) failure.blame = Blame::kStopped;
    if (failure.message.find(internal::kNoContact) != std::string::npos)
      failure.blame = Blame::kLostContact;
    return failure;
  }
  const int signal = result.status - 128;
  if (signal == SIGINT || signal == SIGTERM) {
    return {signal == sent ? Blame::kLostContact : Blame::kStopped, ErrorCode::kUnavailable,
            internal::kStopped};
  }
  if (signal > 0 && signal == sent)
    return {Blame::kOwn, ErrorCode::kUnavailable, Text("worker ", rank, " stopped answering")};
  return {Blame::kOwn, ErrorCode::kInternal,
          signal > 0 ? Text("worker ", rank, " was killed by signal ", signal)
                     : Text("worker ", rank, " ended with status ", result.status)};
}

}  // namespace

void RunLocalWorkers(const std::vector<std::string>& command, int count,
                     const GraphArgument& graph) {
  internal::QuietLibTorch();
  internal::LocalStore store = internal::ServeStore();
  store.launch.size = count;
  std::vector<std::string> arguments = command;
  arguments[0] = SiblingProgram("gannet-train");
  std::deque<Worker> workers;
  for (int rank = 0; rank < count; ++rank) {
    store.launch.rank = store.launch.local_rank = rank;
    Process::Options options{.variables = store.launch.Variables()};
    options.variables[kGraphVariable] = graph.text;
    options.variables[kTokenVariable] = graph.connect.token_file;
    options.variables[kStartVariable] = StartMark();
    workers.emplace_back(arguments, options);
  }
  AwaitAll(workers);

  Failure cause;
  std::string output;
  for (size_t rank = 0; rank < workers.size(); ++rank) {
    const Process::Result result = workers[rank].result.value_or(Process::Result{});
    const Failure failure = FailureOf(result, workers[rank].sent, rank);
    if (failure.blame > cause.blame) cause = failure;
    output += result.output;
  }
  if (cause.blame != Blame::kNone) throw Error(cause.code, cause.message);
  std::cout << output;
}

bool StartedByLauncher() { return !internal::Variable(kGraphVariable).empty(); }

GraphArgument GraphFromLauncher(const GraphArgument& given, bool own_servers) {
  const std::string text = internal::Variable(kGraphVariable);
  return own_servers ? WithLocalServers(given, text, internal::Variable(kTokenVariable)) : given;
}

void ReportingToLauncher(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& exception) {
    if (!StartedByLauncher()) throw;
    const Error error = AsError(exception);
    std::cout << kFailed << static_cast<int>(error.code()) << ' '
              << std::string_view(error.what()).substr(0, kLongestMessage) << std::flush;
    _exit(1);
  }
}

}  // namespace gannet::cli
