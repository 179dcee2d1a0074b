#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace gannet::internal {

inline constexpr int kMostWorkers = 16384;

// A process's place among the workers, as its launcher's environment variables give it.
struct Launch {
  int rank = 0;
  int size = 1;
  int local_rank = 0;
  // Of the key-value store through which they meet. Empty for one worker that needs none.
  std::string host;
  uint16_t port = 0;
  bool launcher_has_store = false;  // Otherwise worker 0 serves it.
  bool one_machine = false;         // If the launcher says so.
  std::string job;                  // The same for its workers, and as far as is known no others.

  // Then all workers are on this machine, and nothing should listen beyond it.
  bool OnLoopback() const;
  // From which ReadLaunch gives this.
  std::map<std::string, std::string> Variables() const;
};

// From torchrun's variables, or else srun's. Nothing if neither started this process.
std::optional<Launch> ReadLaunch();

// Whether OMP_NUM_THREADS is set, and not just to the 1 that torchrun gives it by itself.
bool UserChoseThreads();

// Empty if it is not set.
std::string Variable(const char* name);

// Of a list in Slurm's notation: "gpu[07-09,12],login" gives "gpu07".
std::string FirstHost(const std::string& hosts);

// Equal for the processes that compete for the same cores of one machine.
std::string CoreSetName();

}  // namespace gannet::internal
