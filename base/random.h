#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "gannet/random.h"

// The counter-based generator of docs/randomness.md. Clients and servers must agree on it, so a
// change here needs a new protocol version.
namespace gannet::internal {

enum class Purpose : uint8_t {
  kNeighbors = 1,
  kDrawNodes = 2,
  kDrawEdges = 3,
  kWalk = 4,
  kShuffle = 5,
  kDropout = 6,
  kAttentionDropout = 7,
  kGenerate = 8,
  kNegatives = 9,
};

// SplitMix64's finaliser: a bijection in which every input bit affects every output bit.
constexpr uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// The high half of a 128-bit product: maps 64 uniform bits to [0, bound).
constexpr uint64_t ScaleBits(uint64_t bits, uint64_t bound) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(bits) * bound) >> 64);
}

class Stream {
 public:
  explicit constexpr Stream(uint64_t state) : state_(state) {}
  constexpr Stream(const RandomKey& key, Purpose purpose)
      : Stream(Stream(0)
                   .Fork(key.seed)
                   .Fork(static_cast<uint64_t>(purpose))
                   .Fork(key.step)
                   .Fork(key.layer)) {}

  constexpr uint64_t state() const { return state_; }

  // An independent stream for a node, a walk or any other number.
  constexpr Stream Fork(uint64_t number) const {
    return Stream(Mix(state_ ^ Mix(number + kGamma)));
  }

  constexpr uint64_t Bits(uint64_t draw) const { return Mix(state_ + (draw + 1) * kGamma); }
  constexpr uint64_t Below(uint64_t draw, uint64_t bound) const {
    return ScaleBits(Bits(draw), bound);
  }
  // In (0, 1): never 0, so that it has a logarithm, and never 1.
  constexpr double Uniform(uint64_t draw) const {
    return (static_cast<double>(Bits(draw) >> 12) + 0.5) * 0x1p-52;
  }

 private:
  static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;

  uint64_t state_;
};

// A shuffle of [0, size) that is read by position and takes no memory: a Feistel network over the
// next power of four, applied again until the result is in range.
class Permutation {
 public:
  constexpr Permutation(Stream stream, uint64_t size)
      : stream_(stream),
        size_(size),
        half_bits_(std::max(3, static_cast<int>(std::bit_width(size) + 1) / 2)) {}

  constexpr uint64_t operator[](uint64_t position) const {
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      uint64_t left = position >> half_bits_;
      uint64_t right = position & mask;
      for (uint64_t round = 0; round < kRounds; ++round) {
        left ^= stream_.Bits(right * kRounds + round) & mask;
        std::swap(left, right);
      }
      position = (left << half_bits_) | right;
    } while (position >= size_);
    return position;
  }

 private:
  static constexpr uint64_t kRounds = 8;

  Stream stream_;
  uint64_t size_;
  int half_bits_;
};

}  // namespace gannet::internal
