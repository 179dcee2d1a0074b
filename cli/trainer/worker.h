#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "cli/trainer/train.h"
#include "gannet/run.h"

// How every command that computes begins.
namespace gannet::cli {

// Does `work` here, or in the local workers that the flags ask for, on the graph that they name or
// on its local servers.
void OnWorkers(const TrainFlags& flags, const std::function<void(const GraphArgument&)>& work);

Workers JoinWorkers(const TrainFlags& flags);

// A local graph's queries get this worker's share of the cores.
Graph OpenGraph(const GraphArgument& graph, const Workers& workers);

// For PredictorOptions: the user's cache folder, or nothing if there is none to write in.
std::filesystem::path WritableCache();

// Throws if the output would replace a file that the connection to the graph needs.
void ProtectCredentials(const std::filesystem::path& output, const ConnectOptions& connect);

// Times the stages of a worker's start, from the start of its process.
class StartUp {
 public:
  // This stage holds the trials of `auto`, so its time is no sign of a slow start.
  static constexpr const char* kSettings = "settings";

  StartUp();

  void EndStage(const char* name);
  // Logs them, with the rest of the time until this first step, if that is asked for or was slow.
  void Finish(const Steps& first, int rank, bool asked);

 private:
  internal::Clock::time_point last_ = internal::Clock::now();
  std::vector<std::pair<const char*, double>> stages_;
};

}  // namespace gannet::cli
