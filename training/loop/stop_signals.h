#pragma once

#include <csignal>
#include <map>

namespace gannet::internal {

inline constexpr const char* kStopped = "stopped by a signal";

// While it lives, the signals by which a terminal, a pipe or a scheduler ends a process only leave
// a note. A SIGINT or SIGTERM that comes over a second after the first signal ends the process as
// usual; a closer one is a launcher's echo of the same Ctrl-C.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // The first that came, or 0.
  int received() const;

 private:
  std::map<int, struct sigaction> before_;
};

}  // namespace gannet::internal
