#include "cli/trainer/worker.h"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <ctime>

#include "base/fail.h"
#include "base/files.h"
#include "base/temporary_folder.h"
#include "cli/common/trainer_commands.h"
#include "cli/launch/local_servers.h"
#include "cli/launch/local_workers.h"
#include "datasets/sources.h"
#include "training/distributed/launch_variables.h"
#include "training/distributed/rendezvous.h"

namespace gannet::cli {
namespace {

using internal::Require;
using internal::Text;

double Milliseconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double MillisecondsSinceStart() {
  const int64_t mark = std::strtoll(internal::Variable(kStartVariable).c_str(), nullptr, 10);
  if (mark == 0) return 0;
  return internal::MillisecondsSince(internal::Clock::time_point(internal::Clock::duration(mark)));
}

}  // namespace

void OnWorkers(const TrainFlags& flags, const std::function<void(const GraphArgument&)>& work) {
  if (StartedByLauncher()) {
    ReportingToLauncher([&] { work(GraphFromLauncher(flags.graph, flags.shards > 0)); });
    return;
  }
  const int launched = internal::ReadLaunch().value_or(internal::Launch{}).size;
  Require(launched == 1 || flags.workers == 0 || flags.workers == launched, "the launcher started ",
          launched, " workers, and --workers asks for ", flags.workers, "; leave that flag out");
  Require(launched == 1 || flags.shards == 0,
          "with --shards, each of the launcher's workers would ",
          "start servers of its own; start them once with gannet serve, and give their addresses");
  Require(!flags.graph.text.empty(), "GRAPH is empty");
  std::optional<LocalServers> servers;
  if (flags.shards > 0) servers.emplace(flags.graph, flags.shards);
  const GraphArgument graph = servers ? servers->Serving(flags.graph) : flags.graph;
  if (launched == 1 && flags.workers > 1) {
    RunLocalWorkers(flags.command, flags.workers, graph);
  } else {
    work(graph);
  }
}

Workers JoinWorkers(const TrainFlags& flags) {
  internal::QuietLibTorch();
  std::error_code ignored;
  internal::TemporaryFolder::RemoveAbandoned(std::filesystem::temp_directory_path(ignored));
  WorkerOptions options{
      .device = flags.device == "cuda" ? DeviceKind::kCuda : DeviceKind::kCpu,
      .threads = flags.threads,
      .timeout = std::chrono::milliseconds(std::llround(flags.worker_timeout * 1e3)),
      .log = LogLine};
  if (!flags.backend.empty())
    options.backend = flags.backend == "nccl" ? Backend::kNccl : Backend::kGloo;
  return Workers::Join(options);
}

Graph OpenGraph(const GraphArgument& graph, const Workers& workers) {
  if (graph.text.starts_with("grpc://")) return graph.Open();
  workers.FromFirst([&] { return graph.Folder().string(); });  // So that a dataset is fetched once.
  return Graph::Open(graph.Folder(), {.threads = workers.threads()});
}

std::filesystem::path WritableCache() {
  try {
    const std::filesystem::path cache = internal::CacheFolder();
    internal::MakeFolders(cache);
    return access(cache.c_str(), W_OK) == 0 ? cache : "";
  } catch (const Error&) {
    return "";
  }
}

void ProtectCredentials(const std::filesystem::path& output, const ConnectOptions& connect) {
  for (const auto& input :
       {connect.token_file, connect.tls_ca, connect.tls_cert, connect.tls_key}) {
    Require(output.empty() || !internal::IsSameFile(output, input), output.string(),
            " is needed to connect; choose another file");
  }
}

StartUp::StartUp() : stages_{{"libraries", MillisecondsSinceStart()}} {}

void StartUp::EndStage(const char* name) {
  stages_.emplace_back(name, internal::MillisecondsSince(last_));
  last_ = internal::Clock::now();
}

void StartUp::Finish(const Steps& first, int rank, bool asked) {
  constexpr double kSlowMs = 30'000;
  stages_.emplace_back("model and run",
                       internal::MillisecondsSince(last_) - first.times.training());
  stages_.emplace_back("first batch", first.times.data);
  stages_.emplace_back("first step", first.times.compute + first.times.reduce);
  double total = 0;
  double waiting = 0;
  std::vector<std::string> parts;
  for (const auto& [name, ms] : stages_) {
    total += ms;
    if (name != std::string_view(kSettings)) waiting += ms;
    parts.push_back(Text(name, " ", std::llround(ms)));
  }
  if (!asked && waiting < kSlowMs) return;
  LogLine(Text("worker ", rank, " (process ", getpid(), ") came up in ", std::llround(total),
               " ms, with ", std::llround(Milliseconds(CLOCK_PROCESS_CPUTIME_ID)),
               " ms of CPU: ", internal::Join(parts)));
}

}  // namespace gannet::cli
