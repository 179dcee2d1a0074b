#include "training/loop/stop_signals.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>

namespace gannet::internal {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2};

bool AsksToEnd(int number) { return number == SIGINT || number == SIGTERM; }

std::atomic<int> first_signal = 0;
std::atomic<int64_t> first_ms = 0;

void Note(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (first_signal == 0) {
    first_ms = ms;
    first_signal = number;
  } else if (AsksToEnd(number) && ms - first_ms > 1000) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

StopSignals::StopSignals() {
  first_signal = 0;
  struct sigaction action{};
  action.sa_handler = Note;
  action.sa_flags = SA_RESTART;
  for (const int number : kSignals) {
    struct sigaction before{};
    sigaction(number, nullptr, &before);
    // One that is ignored, as under nohup, or that the program handles would not end the process.
    if (!AsksToEnd(number) && before.sa_handler != SIG_DFL) continue;
    before_[number] = before;
    sigaction(number, &action, nullptr);
  }
}

StopSignals::~StopSignals() {
  for (const auto& [number, before] : before_) sigaction(number, &before, nullptr);
}

int StopSignals::received() const { return first_signal; }

}  // namespace gannet::internal
