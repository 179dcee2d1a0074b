// Small products of gathered rows, which several heads share. Each load serves all the heads.
#if defined(GANNET_OPS_CPU_GATHERED_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef GANNET_OPS_CPU_GATHERED_INL_H_
#undef GANNET_OPS_CPU_GATHERED_INL_H_
#else
#define GANNET_OPS_CPU_GATHERED_INL_H_
#endif

#include <array>
#include <span>

#include "ops/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gannet::internal::HWY_NAMESPACE {

using Gathered = std::span<const float* const>;

inline constexpr int kDotsAtOnce = 8;

// Adds the upper half to the lower, if it is wider than that.
template <class V>
HWY_INLINE Heads Fold(V vector) {
  if constexpr (kWideLanes == kNarrowLanes) {
    return vector;
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return hn::Add(LowerHalf(half, vector), UpperHalf(half, vector));
  }
}

// dots[e * kHeads + h] = rows[e] . vectors[h], for the first `heads` of them. It may write
// kDotsAtOnce numbers too many, and calls visit(e) for each row.
template <int kHeads, class Visit>
HWY_INLINE void Dots(Gathered rows, const float* vectors, int64_t heads, int64_t depth, float* dots,
                     const Visit& visit) {
  constexpr int kRows = kDotsAtOnce / kHeads;
  const Wide d;
  // Heads and rows beyond the last repeat the first.
  std::array<const float*, kHeads> each{};
#pragma GCC unroll 4
  for (int h = 0; h < kHeads; ++h) each[h] = vectors + (h < heads ? h * depth : 0);
  for (int64_t first = 0; first < std::ssize(rows); first += kRows) {
    const int64_t count = std::min<int64_t>(kRows, std::ssize(rows) - first);
    for (int64_t r = 0; r < count; ++r) visit(first + r);
    std::array<hn::Vec<Wide>, kDotsAtOnce> sums;
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(d);
    std::array<const float*, kRows> some{};
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) some[r] = rows[r < count ? first + r : first];
    const auto add = [&](int64_t at, int64_t lanes) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 8
      for (int i = 0; i < kDotsAtOnce; ++i) {
        sums[i] = hn::MulAdd(LoadSome(d, some[i / kHeads] + at, lanes),
                             LoadSome(d, each[i % kHeads] + at, lanes), sums[i]);
      }
    };
    int64_t at = 0;
    for (; at + kWideLanes <= depth; at += kWideLanes) add(at, kWideLanes);
    if (at < depth) add(at, depth - at);
#pragma GCC unroll 8
    for (int i = 0; i < kDotsAtOnce; i += kNarrowLanes) {
      const auto partial = [&](int lane) HWY_ATTR { return Fold(sums[i + lane]); };
      hn::StoreU(SumEachHead(kNarrowLanes, partial), Narrow(), dots + first * kHeads + i);
    }
  }
}

// Sums for kVectors vectors from column `at`, which stay in registers. Only the last may be
// partial.
template <int kHeads, bool kAdd, int kVectors>
HWY_INLINE void SumVectors(Gathered rows, const float* weights, int64_t heads, int64_t depth,
                           float* out, int64_t at) {
  const Wide d;
  const auto lanes = [&](int v) {
    return v + 1 < kVectors ? kWideLanes : depth - at - v * kWideLanes;
  };
  const auto place = [&](int i) {
    return out + i / kVectors * depth + at + i % kVectors * kWideLanes;
  };
  std::array<hn::Vec<Wide>, size_t{kHeads} * kVectors> sums;
#pragma GCC unroll 16
  for (int i = 0; i < kHeads * kVectors; ++i) {
    sums[i] =
        kAdd && i / kVectors < heads ? LoadSome(d, place(i), lanes(i % kVectors)) : hn::Zero(d);
  }
  for (const float* row : rows) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const auto values = LoadSome(d, row + at + v * kWideLanes, lanes(v));
#pragma GCC unroll 4
      for (int h = 0; h < kHeads; ++h) {
        sums[h * kVectors + v] = hn::MulAdd(hn::Set(d, weights[h]), values, sums[h * kVectors + v]);
      }
    }
    weights += kNarrowLanes;
  }
#pragma GCC unroll 16
  for (int i = 0; i < kHeads * kVectors; ++i) {
    if (i / kVectors < heads) StoreSome(sums[i], d, place(i), lanes(i % kVectors));
  }
}

// out[h] = sum over e of weights[e * kNarrowLanes + h] * rows[e], for the first `heads` of kHeads.
// With kAdd, it is added to out[h].
template <int kHeads, bool kAdd>
HWY_NOINLINE void Sums(Gathered rows, const float* weights, int64_t heads, int64_t depth,
                       float* out) {
  constexpr int kMost = kWideLanes == 16 || kHeads == 1 ? 4 : 2;  // By the number of registers.
  int64_t at = 0;
  for (; depth - at > (kMost - 1) * kWideLanes; at += kMost * kWideLanes) {
    SumVectors<kHeads, kAdd, kMost>(rows, weights, heads, depth, out, at);
  }
  if (kMost > 2 && depth - at > 2 * kWideLanes) {
    SumVectors<kHeads, kAdd, 3>(rows, weights, heads, depth, out, at);
  } else if (kMost > 2 && depth - at > kWideLanes) {
    SumVectors<kHeads, kAdd, 2>(rows, weights, heads, depth, out, at);
  } else if (depth > at) {
    SumVectors<kHeads, kAdd, 1>(rows, weights, heads, depth, out, at);
  }
}

}  // namespace gannet::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
