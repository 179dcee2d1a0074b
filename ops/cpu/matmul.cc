#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/matmul.cc"
#include <hwy/foreach_target.h>  // Must come before every other Highway header.

#include <array>

#include "ops/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gannet::internal::HWY_NAMESPACE {
namespace {

// So much of the depth is taken at a time that its part of both inputs stays in the cache.
int64_t DepthAtOnce(const MatmulParams& p) { return p.depth_stride == 1 ? 256 : 48; }

constexpr int kWidestTile = kWideLanes == 16 ? 4 : 2;  // By the number of registers.

struct Place {
  int64_t row;
  int64_t column;
  int64_t depth;
};

// Adds to a tile of the output, whose sums stay in registers. Every number is summed in the order
// of the depth, so the shape of its tile does not change its bits.
template <int kRows, int kVectors, class D = Wide>
HWY_INLINE void Tile(const MatmulParams& p, Place at) {
  static_assert(kVectors == 1 || hn::MaxLanes(D()) == kWideLanes);
  const D d;
  const int64_t last_lanes = p.width - at.column - (kVectors - 1) * kWideLanes;
  const auto lanes = [&](int v) { return v + 1 < kVectors ? kWideLanes : last_lanes; };
  const auto output = [&](int i) {
    return p.output + (at.row + i / kVectors) * p.output_stride + at.column +
           i % kVectors * kWideLanes;
  };
  std::array<hn::Vec<D>, size_t{kRows} * kVectors> sums;
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) {
    sums[i] = at.depth == 0 && !p.add ? hn::Zero(d) : LoadSome(d, output(i), lanes(i % kVectors));
  }
  // A tile reads `left` across its lines, which the processor does not foresee. So it asks for
  // later rows, one after another, or in a transpose for the next part of the depth.
  const int64_t spread = p.depth_stride == 1 ? p.row_stride : 0;
  const int64_t lead = p.depth_stride == 1 ? 16 * spread : DepthAtOnce(p) * p.depth_stride;
  for (int64_t k = at.depth; k < std::min(p.depth, at.depth + DepthAtOnce(p)); ++k) {
    const float* left = p.left + at.row * p.row_stride + k * p.depth_stride;
    Prefetch(left + lead + (k & 7) * spread);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const auto right =
          LoadSome(d, p.right + k * p.right_stride + at.column + v * kWideLanes, lanes(v));
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) {
        const int i = r * kVectors + v;
        sums[i] = hn::MulAdd(hn::Set(d, left[r * p.row_stride]), right, sums[i]);
      }
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) StoreSome(sums[i], d, output(i), lanes(i % kVectors));
}

template <int kRows>
HWY_INLINE void Rows(const MatmulParams& p, Place at) {
  constexpr int kHalf = (kRows + 1) / 2;
  for (; p.width - at.column > (kWidestTile - 1) * kWideLanes;
       at.column += kWidestTile * kWideLanes) {
    for (int row = 0; row < kRows; row += kHalf) {
      Tile<kHalf, kWidestTile>(p, {at.row + row, at.column, at.depth});
    }
  }
  if (kWidestTile > 2 && p.width - at.column > kWideLanes) {
    Tile<kRows, 2>(p, at);
    at.column += 2 * kWideLanes;
  }
  for (; p.width - at.column > kNarrowLanes; at.column += kWideLanes) Tile<kRows, 1>(p, at);
  if (at.column < p.width) Tile<kRows, 1, Narrow>(p, at);
}

void MultiplyPanel(const MatmulParams p, int64_t begin, int64_t end) {
  for (int64_t depth = 0; depth == 0 || depth < p.depth; depth += DepthAtOnce(p)) {
    int64_t row = begin;
    for (; row + 8 <= end; row += 8) Rows<8>(p, {row, 0, depth});
    for (; row < end; ++row) Rows<1>(p, {row, 0, depth});
  }
}

// A wide `right` is taken in panels, each of which stays in the cache while all the rows pass.
void MatmulRowsSimd(const MatmulParams p, int64_t begin, int64_t end) {
  constexpr int64_t kPanelWidth = 512;
  for (int64_t column = 0; column < p.width; column += kPanelWidth) {
    MatmulParams panel = p;
    panel.right += column;
    panel.output += column;
    panel.width = std::min(kPanelWidth, p.width - column);
    MultiplyPanel(panel, begin, end);
  }
}

}  // namespace
}  // namespace gannet::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gannet::internal {
GANNET_DISPATCH(MatmulRows, MatmulParams)
}  // namespace gannet::internal
#endif
