// Passes over each node's own row. Their time is that of moving the rows, so each does all that it
// can while a row is at hand.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/node_passes.cc"
#include <hwy/foreach_target.h>  // Must come before every other Highway header.

#include "ops/cpu/simd-inl.h"
#include "ops/simd_target.h"

HWY_BEFORE_NAMESPACE();
namespace gannet::internal::HWY_NAMESPACE {
namespace {

HWY_INLINE void DropRow(const MaskParams& mask, int64_t row, int64_t width, const float* input,
                        float* output) {
  const Wide d;
  const uint64_t key = mask.RowKey(row);
  for (int64_t at = 0; at < width; at += kWideLanes) {
    const auto values = LoadSome(d, input + row * width + at, width - at);
    StoreSome(hn::Mul(values, MaskFrom(d, mask, key, at)), d, output + row * width + at,
              width - at);
  }
}

void DropoutRowsSimd(const DropoutParams p, int64_t begin, int64_t end) {
  for (int64_t row = begin; row < end; ++row) DropRow(p.mask, row, p.width, p.input, p.output);
}

void ScoreRowsSimd(const ScoreParams p, int64_t begin, int64_t end) {
  const int64_t flat = p.heads * p.width;
  for (int64_t row = begin; row < end; ++row) {
    for (int side = row < p.rows[0] ? 0 : 1; side < 2; ++side) {
      HeadDots(p.heads, p.width, p.input + row * flat, p.attention[side],
               p.scores[side] + row * p.heads);
    }
    if (p.values != nullptr) DropRow(p.mask, row, flat, p.input, p.values);
  }
}

void ScoreBackwardChunksSimd(const ScoreParams p, int64_t begin, int64_t end) {
  const Wide d;
  const int64_t flat = p.heads * p.width;
  const HeadLanes heads(p.heads, p.width);
  std::array<uint64_t, kRowsInAChunk> keys{};
  for (int64_t chunk = begin; chunk < end; ++chunk) {
    const int64_t first = chunk * kRowsInAChunk;
    const int64_t last = std::min(first + kRowsInAChunk, p.rows[1]);
    for (int64_t row = first; row < last; ++row) keys[row - first] = p.mask.RowKey(row);
    for (int64_t at = 0; at < flat; at += kWideLanes) {
      const int64_t lanes = flat - at;
      const int64_t head = heads.FirstHead(at);
      const auto shuffle = heads.Shuffle(at);
      const std::array attention{LoadSome(d, p.attention[0] + at, lanes),
                                 LoadSome(d, p.attention[1] + at, lanes)};
      std::array sums{hn::Zero(d), hn::Zero(d)};
      for (int64_t row = first; row < last; ++row) {
        const auto input = LoadSome(d, p.input + row * flat + at, lanes);
        auto grad = hn::Mul(LoadSome(d, p.values + row * flat + at, lanes),
                            MaskFrom(d, p.mask, keys[row - first], at));
#pragma GCC unroll 2
        for (int side = 0; side < 2; ++side) {
          if (row >= p.rows[side]) continue;
          const auto score_grad = hn::TableLookupLanes(
              LoadSome(d, p.scores[side] + row * p.heads + head, p.heads - head), shuffle);
          grad = hn::MulAdd(score_grad, attention[side], grad);
          sums[side] = hn::MulAdd(score_grad, input, sums[side]);
        }
        StoreSome(grad, d, p.input_grad + row * flat + at, lanes);
      }
      StoreSome(sums[0], d, p.attention_grads + 2 * chunk * flat + at, lanes);
      StoreSome(sums[1], d, p.attention_grads + (2 * chunk + 1) * flat + at, lanes);
    }
  }
}

void EluRowsSimd(const EluParams p, int64_t begin, int64_t end) {
  const Wide d;
  const auto alpha = hn::Set(d, p.alpha);
  for (int64_t row = begin; row < end; ++row) {
    for (int64_t at = 0; at < p.width; at += kWideLanes) {
      const int64_t lanes = p.width - at;
      const auto x = hn::Add(LoadSome(d, p.input + row * p.width + at, lanes),
                             LoadSome(d, p.bias + at, lanes));
      const auto below =
          p.bias_only ? x : hn::MulSub(ExpOfNegative(d, hn::Neg(hn::Abs(x))), alpha, alpha);
      StoreSome(hn::IfThenElse(hn::Gt(x, hn::Zero(d)), x, below), d, p.output + row * p.width + at,
                lanes);
    }
  }
}

void EluBackwardChunksSimd(const EluParams p, int64_t begin, int64_t end) {
  const Wide d;
  for (int64_t chunk = begin; chunk < end; ++chunk) {
    const int64_t last = std::min((chunk + 1) * kRowsInAChunk, p.rows);
    float* sums = p.bias_grads + chunk * p.width;
    std::fill_n(sums, p.width, 0.0F);
    for (int64_t row = chunk * kRowsInAChunk; row < last; ++row) {
      for (int64_t at = 0; at < p.width; at += kWideLanes) {
        const int64_t lanes = p.width - at;
        auto grad = LoadSome(d, p.input + row * p.width + at, lanes);
        if (!p.bias_only) {
          const auto output = LoadSome(d, p.output + row * p.width + at, lanes);
          grad = hn::Mul(grad, hn::IfThenElse(hn::Gt(output, hn::Zero(d)), hn::Set(d, 1.0F),
                                              hn::Add(output, hn::Set(d, p.alpha))));
          StoreSome(grad, d, p.input_grad + row * p.width + at, lanes);
        }
        StoreSome(hn::Add(LoadSome(d, sums + at, lanes), grad), d, sums + at, lanes);
      }
    }
  }
}

}  // namespace
}  // namespace gannet::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gannet::internal {
const char* SimdTarget() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

GANNET_DISPATCH(DropoutRows, DropoutParams)
GANNET_DISPATCH(ScoreRows, ScoreParams)
GANNET_DISPATCH(ScoreBackwardChunks, ScoreParams)
GANNET_DISPATCH(EluRows, EluParams)
GANNET_DISPATCH(EluBackwardChunks, EluParams)
}  // namespace gannet::internal
#endif
