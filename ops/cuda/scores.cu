// Each head's dot products with the two attention vectors, and their gradients.

#include "ops/cuda/parts.cuh"

namespace gannet::internal::cuda {
namespace {

// A team takes a row's head. No thread returns early, because every shuffle names the whole warp.
__global__ void __launch_bounds__(kBlock) DotHeads(const ScoreParams p, const int team) {
  const Place place(team);
  const int64_t row = place.item / p.heads;
  const int64_t head = place.item - row * p.heads;
  const int64_t width = row < p.rows[1] ? p.width : 0;
  float own = 0;
  float other = 0;
  for (int64_t at = place.lane; at < width; at += team) {
    const float value = p.input[place.item * p.width + at];
    own = fmaf(value, p.attention[0][head * p.width + at], own);
    other = fmaf(value, p.attention[1][head * p.width + at], other);
  }
  own = TeamSum(own, team);
  other = TeamSum(other, team);
  if (place.lane == 0 && row < p.rows[0]) p.scores[0][place.item] = own;
  if (place.lane == 0 && row < p.rows[1]) p.scores[1][place.item] = other;
}

// A thread takes one float of each row of a chunk.
__global__ void __launch_bounds__(kBlock) SpreadScoreGradients(const ScoreParams p) {
  const int64_t flat = p.heads * p.width;
  const Place place(flat);
  const int64_t first = place.item * kRowsInAScoreChunk;
  if (first >= p.rows[1]) return;
  const int64_t head = place.lane / p.width;
  const float self = p.attention[0][place.lane];
  const float neighbor = p.attention[1][place.lane];
  float self_grad = 0;
  float neighbor_grad = 0;
  for (int64_t row = first; row < first + kRowsInAScoreChunk && row < p.rows[1]; ++row) {
    const int64_t at = row * flat + place.lane;
    const float own = row < p.rows[0] ? p.scores[0][row * p.heads + head] : 0;
    const float other = p.scores[1][row * p.heads + head];
    const float kept = p.values[at] * p.mask.Factor(p.mask.RowKey(row), place.lane);
    self_grad = fmaf(own, p.input[at], self_grad);
    neighbor_grad = fmaf(other, p.input[at], neighbor_grad);
    p.input_grad[at] = fmaf(own, self, fmaf(other, neighbor, kept));
  }
  p.attention_grads[2 * flat * place.item + place.lane] = self_grad;
  p.attention_grads[2 * flat * place.item + flat + place.lane] = neighbor_grad;
}

}  // namespace

void ScoreForward(const ScoreParams& p) {
  const int team = TeamFor(p.width, kSmallTeam);
  Launch("DotHeads", DotHeads, p.rows[1] * p.heads * team, p, team);
  if (p.values != nullptr) Dropout({p.input, p.values, p.heads * p.width, p.mask}, p.rows[1]);
}

void ScoreBackward(const ScoreParams& p) {
  Launch("SpreadScoreGradients", SpreadScoreGradients, ScoreChunks(p.rows[1]) * p.heads * p.width,
         p);
}

}  // namespace gannet::internal::cuda
