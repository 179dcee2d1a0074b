#include "benchmarks/training/steps.h"

#include <fstream>

#include "base/clock.h"
#include "training/trainer/trainer.h"

namespace gannet {
namespace {

// The memory that is the process's own, and not the graph's mapped files.
double OwnMegabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "RssAnon:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

}  // namespace

internal::Json TimeSteps(const Graph& graph, internal::TrainConfig config, const Workers& workers,
                         int64_t steps, int64_t warm_up) {
  constexpr int64_t kTogether = 10;
  constexpr int64_t kCompared = 20;
  struct Enough : std::exception {};
  config.patience = 0;
  internal::Json result;
  StepTimes spent;
  double validation_ms = 0;
  auto start = internal::Clock::now();
  const auto on_step = [&](const Steps& step, const Progress& progress) {
    if (progress.step == kCompared) {
      result["work"] = {{"examples", step.examples}, {"loss", step.loss}};
    }
    if (progress.step > warm_up) spent += step.times;
    if (progress.step % kTogether != 0) return;
    if (progress.step > warm_up) {
      result["ms"].push_back((internal::MillisecondsSince(start) - validation_ms) / kTogether);
    }
    if (progress.step % (steps / 4) == 0) {
      result["notes"][internal::Text("mb_at_", progress.step)] = OwnMegabytes();
    }
    if (progress.step == steps) throw Enough();
    validation_ms = 0;
    start = internal::Clock::now();
  };
  const auto on_epoch = [&](const Epoch& epoch, const Progress&) {
    validation_ms += epoch.times.validation;
  };
  try {
    internal::Train(graph, config, workers, {.on_step = on_step, .on_epoch = on_epoch});
  } catch (const Enough&) {
    result["notes"]["data_ms"] = spent.data / static_cast<double>(steps - warm_up);
    result["notes"]["reduce_ms"] = spent.reduce / static_cast<double>(steps - warm_up);
  }
  return workers.rank() == 0 ? result : internal::Json();
}

}  // namespace gannet
