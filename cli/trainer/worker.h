#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "cli/trainer/train.h"
#include "gannet/run.h"

// How every command that computes begins.
namespace gannet::cli {

Workers JoinWorkers(const TrainFlags& flags);

// A local graph's queries get this worker's share of the cores.
Graph OpenGraph(const GraphArgument& graph, const Workers& workers);

// Times the stages of a worker's start, from the start of its process.
class StartUp {
 public:
  StartUp();

  void EndStage(const char* name);
  // Logs them, with the rest of the time until this first step, if that is asked for or was slow.
  void Finish(const Steps& first, int rank, bool asked);

 private:
  internal::Clock::time_point last_ = internal::Clock::now();
  std::vector<std::pair<const char*, double>> stages_;
};

}  // namespace gannet::cli
