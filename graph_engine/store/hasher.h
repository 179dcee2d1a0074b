#pragma once

#include <cstdint>

#include "base/random.h"

namespace gannet::internal {

// A hash of a sequence of numbers, for fingerprints.
class Hasher {
 public:
  void Add(uint64_t number) { state_ = Mix(state_ + kStep) ^ number; }
  uint64_t value() const { return Mix(state_); }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  uint64_t state_ = 0;
};

}  // namespace gannet::internal
