#include "cli/trainer/worker.h"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <ctime>

#include "base/fail.h"
#include "base/temporary_folder.h"
#include "cli/common/trainer_commands.h"
#include "training/distributed/rendezvous.h"

namespace gannet::cli {
namespace {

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
  std::vector<std::string> parts;
  for (const auto& [name, ms] : stages_) {
    total += ms;
    parts.push_back(Text(name, " ", std::llround(ms)));
  }
  if (!asked && total < kSlowMs) return;
  LogLine(Text("worker ", rank, " (process ", getpid(), ") came up in ", std::llround(total),
               " ms, with ", std::llround(Milliseconds(CLOCK_PROCESS_CPUTIME_ID)),
               " ms of CPU: ", internal::Join(parts)));
}

}  // namespace gannet::cli
