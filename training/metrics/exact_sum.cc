#include <cmath>
#include <limits>

#include "gannet/metrics.h"

namespace gannet {

// A finite double is a whole number times a power of two, and whole numbers add without rounding.
// The whole number is kept in two halves, so that 2^36 terms cannot overflow a multiple.
void ExactSum::Add(double term) {
  constexpr int kBits = std::numeric_limits<double>::digits;
  constexpr int kLowBits = 27;
  constexpr int64_t kHalf = int64_t{1} << kLowBits;
  if (!std::isfinite(term)) {
    not_finite += term;
    return;
  }
  int exponent = 0;
  const auto whole = static_cast<int64_t>(std::ldexp(std::frexp(term, &exponent), kBits));
  multiples[exponent - kBits] += whole % kHalf;
  multiples[exponent - kBits + kLowBits] += whole / kHalf;
}

void ExactSum::Add(const ExactSum& other) {
  for (const auto& [exponent, multiple] : other.multiples) multiples[exponent] += multiple;
  not_finite += other.not_finite;
}

// From the largest power down, so that large terms cancel before the small ones are added.
double ExactSum::value() const {
  double sum = not_finite;
  for (const auto& [exponent, multiple] : multiples) {
    sum += std::ldexp(static_cast<double>(multiple), exponent);
  }
  return sum;
}

}  // namespace gannet
