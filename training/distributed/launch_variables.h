#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/listening_socket.h"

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

  // Then all workers are on this machine, and nothing should listen beyond it.
  bool OnLoopback() const;
  // From which ReadLaunch gives this.
  std::map<std::string, std::string> Variables() const;
};

// From torchrun's variables, or else srun's. Nothing if neither started this process.
std::optional<Launch> ReadLaunch();

// Empty if it is not set.
std::string Variable(const char* name);

// Of a list in Slurm's notation: "gpu[07-09,12],login" gives "gpu07".
std::string FirstHost(const std::string& hosts);

// For the workers' store. Port 0 picks a free one.
ListeningSocket ListenOnLoopback(const std::string& host, uint16_t port);

// Equal for the processes that compete for the same cores of one machine.
std::string CoreSetName();

}  // namespace gannet::internal
