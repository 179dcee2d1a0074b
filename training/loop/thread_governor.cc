#include "training/loop/thread_governor.h"

#include <ATen/Parallel.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>

#include "base/parallel.h"

namespace gannet::internal {
namespace {

constexpr double kWindowMs = 150;  // The kernel counts in ticks of 10 ms.

// A running total of the time that other processes have had on this one's cores.
double SecondsUsedByOthers() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  // Programs of low priority give way, unless this is one too.
  const bool nice_counts = getpriority(PRIO_PROCESS, 0) > 0;
  double ticks = 0;
  std::ifstream table("/proc/stat");
  std::string line;
  std::getline(table, line);  // The sum of all cores.
  while (std::getline(table, line) && line.starts_with("cpu")) {
    int core = 0;
    double user = 0;
    double nice = 0;
    double system = 0;
    std::istringstream(line.substr(3)) >> core >> user >> nice >> system;
    if (CPU_ISSET(core, &cores)) ticks += user + system + (nice_counts ? nice : 0);
  }
  const double own = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) - own;
}

}  // namespace

ThreadGovernor::ThreadGovernor()
    : most_threads_(at::get_num_threads()), others_seconds_(SecondsUsedByOthers()) {}

void ThreadGovernor::Update() {
  const double window_ms = MillisecondsSince(measured_);
  if (most_threads_ == 1 || window_ms < kWindowMs) return;
  const double total = SecondsUsedByOthers();
  const auto taken = static_cast<int>(std::lround((total - others_seconds_) * 1e3 / window_ms));
  others_seconds_ = total;
  measured_ = Clock::now();
  const int threads = std::clamp(AvailableCores() - taken, 1, most_threads_);
  if (threads != at::get_num_threads()) at::set_num_threads(threads);
}

}  // namespace gannet::internal
