#pragma once

#include "base/clock.h"

namespace gannet::internal {

// Takes threads away from LibTorch while other programs use the cores, and gives them back
// afterwards. A small step waits for all its threads dozens of times, so one thread that shares its
// core slows it more than having that thread speeds it up.
//
// The built-in models' results do not depend on the number of threads. Other models' may.
class ThreadGovernor {
 public:
  // Never more threads than LibTorch has now.
  ThreadGovernor();

  // Between steps, on the thread that takes them.
  void Update();

 private:
  int most_threads_;
  Clock::time_point measured_ = Clock::now();
  double others_seconds_;
};

}  // namespace gannet::internal
