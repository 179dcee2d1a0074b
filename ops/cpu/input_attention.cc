// GAT straight from a layer's input. A pass reads each gathered row once from memory, and takes its
// score, its share of the sums and their projection while it is in the cache.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/input_attention.cc"
#include <hwy/foreach_target.h>  // Must come before every other Highway header.

#include "ops/cpu/gathered-inl.h"
#include "ops/cpu/softmax-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gannet::internal::HWY_NAMESPACE {
namespace {

// So many rows' sums are projected at once.
constexpr int64_t kRowsInATile = 32;

// One row's work, for kHeads heads at a time.
template <int kHeads>
class RowPass {
 public:
  RowPass(const InputAttentionParams& params, int64_t end)
      : p_(params), later_(params.graph, end, params.input, params.depth) {}

  // `sums` is [heads, depth].
  void Forward(int64_t row, float* sums) {
    Gather(row);
    for (int64_t head = 0; head < p_.heads; head += kHeads) {
      const int64_t count = HeadsFrom(head);
      Dots<kHeads>(std::span(&own_, 1), Probe(0, head), count, p_.depth, dots_.data(),
                   [](int64_t) {});
      const Heads own = LoadSome(kNarrow, dots_.data(), kHeads);
      Dots<kHeads>(inputs_, Probe(1, head), count, p_.depth, dots_.data(), Later(head));
      const auto score = [&](int64_t e) HWY_ATTR {
        Heads raw = hn::Add(own, LoadSome(kNarrow, dots_.data() + e * kHeads, kHeads));
        if (p_.edge_scores != nullptr) {
          raw = hn::Add(raw, LoadSome(kNarrow, p_.edge_scores + Place(e, head), count));
        }
        StoreSome(raw, kNarrow, p_.scores + Place(e, head), count);
        return hn::Mul(raw, Slope(kNarrow, raw, p_.negative_slope));
      };
      const auto factor = [&](int64_t e) HWY_ATTR { return Mask(e, head); };
      const Statistics statistics =
          Softmax(std::ssize(inputs_), score, factor, weights_.data(), kNarrowLanes);
      float* saved = p_.statistics + 2 * row * p_.heads + head;
      StoreSome(statistics.largest, kNarrow, saved, count);
      StoreSome(statistics.inverse, kNarrow, saved + p_.heads, count);
      Sums<kHeads, false>(inputs_, weights_.data(), count, p_.depth, sums + head * p_.depth);
    }
  }

  // Computes `sums` again, which is quicker than having kept them, and adds to `probes_grad`.
  void Backward(int64_t row, const float* sums_grad, float* sums, float* probes_grad) {
    Gather(row);
    for (int64_t head = 0; head < p_.heads; head += kHeads) {
      const int64_t count = HeadsFrom(head);
      const int64_t at = head * p_.depth;
      Dots<kHeads>(inputs_, sums_grad + at, count, p_.depth, dots_.data(), Later(head));
      std::array<float, kNarrowLanes> total{};
      hn::StoreU(ScoreGradients(row, head), kNarrow, total.data());
      Sums<kHeads, false>(inputs_, weights_.data(), count, p_.depth, sums + at);
      Sums<kHeads, true>(std::span(&own_, 1), total.data(), count, p_.depth, probes_grad + at);
      Sums<kHeads, true>(inputs_, grads_.data(), count, p_.depth,
                         probes_grad + p_.heads * p_.depth + at);
    }
  }

 private:
  void Gather(int64_t row) {
    first_ = p_.graph.offsets[row];
    key_ = p_.mask.RowKey(row);
    own_ = p_.input + row * p_.depth;
    inputs_.clear();
    for (const int32_t column : RowOf(p_.graph, row)) {
      inputs_.push_back(p_.input + column * p_.depth);
    }
    const size_t room = (inputs_.size() + kDotsAtOnce) * kNarrowLanes;
    if (room <= dots_.size()) return;
    for (std::vector<float>* scratch : {&dots_, &weights_, &grads_}) scratch->resize(2 * room);
  }

  // From the dots of the inputs and the sums' gradient, fills `weights_` and `grads_`. Returns the
  // sum of the latter.
  HWY_INLINE Heads ScoreGradients(int64_t row, int64_t head) {
    const int64_t count = HeadsFrom(head);
    const Statistics statistics =
        Statistics::Load(p_.statistics + 2 * row * p_.heads, p_.heads, head);
    const auto dot = [&](int64_t e) HWY_ATTR {
      return hn::Mul(Mask(e, head), LoadSome(kNarrow, dots_.data() + e * kHeads, kHeads));
    };
    Heads mean = hn::Zero(kNarrow);
    for (int64_t e = 0; e < std::ssize(inputs_); ++e) {
      const Heads raw = LoadSome(kNarrow, p_.scores + Place(e, head), count);
      const Heads slope = Slope(kNarrow, raw, p_.negative_slope);
      const Heads weight = statistics.Weight(hn::Mul(raw, slope));
      mean = hn::MulAdd(weight, dot(e), mean);
      hn::StoreU(hn::Mul(weight, Mask(e, head)), kNarrow, weights_.data() + e * kNarrowLanes);
      hn::StoreU(hn::Mul(weight, slope), kNarrow, grads_.data() + e * kNarrowLanes);
    }
    Heads total = hn::Zero(kNarrow);
    for (int64_t e = 0; e < std::ssize(inputs_); ++e) {
      float* kept = grads_.data() + e * kNarrowLanes;
      const Heads grad = hn::Mul(hn::LoadU(kNarrow, kept), hn::Sub(dot(e), mean));
      total = hn::Add(total, grad);
      hn::StoreU(grad, kNarrow, kept);
      if (p_.scores_grad == nullptr) continue;
      StoreSome(grad, kNarrow, p_.scores_grad + Place(e, head), count);
      StoreSome(hn::LoadU(kNarrow, weights_.data() + e * kNarrowLanes), kNarrow,
                p_.edge_weights + Place(e, head), count);
    }
    return total;
  }

  HWY_INLINE auto Later(int64_t head) const {
    return [this, head](int64_t e) HWY_ATTR {
      if (head == 0) later_.From(first_ + e);
    };
  }

  HWY_INLINE int64_t HeadsFrom(int64_t head) const {
    return std::min<int64_t>(kHeads, p_.heads - head);
  }
  HWY_INLINE int64_t Place(int64_t e, int64_t head) const { return (first_ + e) * p_.heads + head; }
  HWY_INLINE Heads Mask(int64_t e, int64_t head) const {
    return MaskFrom(kNarrow, p_.mask, key_, e * p_.heads + head);
  }
  HWY_INLINE const float* Probe(int side, int64_t head) const {
    return p_.probes + (side * p_.heads + head) * p_.depth;
  }

  static constexpr Narrow kNarrow{};
  const InputAttentionParams p_;
  const Lookahead later_;
  int64_t first_ = 0;
  uint64_t key_ = 0;
  const float* own_ = nullptr;
  std::vector<const float*> inputs_;
  std::vector<float> dots_;
  std::vector<float> weights_;
  std::vector<float> grads_;
};

// For each head, output [rows, width] = left [rows, depth] x right [depth, width]. `first` is the
// product of head 0, and the next head's operands are `left_step` and `width` floats on.
void MultiplyHeads(MatmulParams first, int64_t heads, int64_t left_step, int64_t rows) {
  for (int64_t head = 0; head < heads; ++head) {
    MatmulRows(first, 0, rows);
    first.left += left_step;
    first.right += first.width;
    first.output += first.width;
  }
}

// The product of [rows, heads, depth] and [depth, heads, width].
MatmulParams Product(const float* left, const float* right, float* output, int64_t heads,
                     int64_t depth, int64_t width) {
  return {left, heads * depth, 1, right, output, depth, width, heads * width, heads * width};
}

template <int kHeads>
void Forward(const InputAttentionParams& p, int64_t begin, int64_t end) {
  const int64_t flat = p.heads * p.depth;
  RowPass<kHeads> pass(p, end);
  std::vector<float> sums(std::min(kRowsInATile, end - begin) * flat);
  for (int64_t first = begin; first < end; first += kRowsInATile) {
    const int64_t rows = std::min(kRowsInATile, end - first);
    for (int64_t i = 0; i < rows; ++i) pass.Forward(first + i, sums.data() + i * flat);
    float* output = p.output + first * p.heads * p.width;
    MultiplyHeads(Product(sums.data(), p.weight, output, p.heads, p.depth, p.width), p.heads,
                  p.depth, rows);
  }
}

template <int kHeads>
void BackwardChunk(const InputAttentionParams& p, int64_t chunk) {
  const int64_t flat = p.heads * p.depth;
  const int64_t begin = chunk * p.RowsInAChunk();
  const int64_t end = std::min(p.rows, begin + p.RowsInAChunk());
  float* weight_grad = p.parameter_grads + chunk * (p.width + 2) * flat;
  float* probes_grad = weight_grad + p.width * flat;
  std::fill_n(probes_grad, 2 * flat, 0.0F);
  RowPass<kHeads> pass(p, end);
  const int64_t tile = std::min(kRowsInATile, end - begin) * flat;
  std::vector<float> sums(2 * tile);
  for (int64_t first = begin; first < end; first += kRowsInATile) {
    const int64_t rows = std::min(kRowsInATile, end - first);
    const float* grad = p.output_grad + first * p.heads * p.width;
    float* sums_grad = p.sums_grad != nullptr ? p.sums_grad + first * flat : sums.data() + tile;
    MultiplyHeads(Product(grad, p.weight, sums_grad, p.heads, p.width, p.depth), p.heads, p.width,
                  rows);
    for (int64_t i = 0; i < rows; ++i) {
      pass.Backward(first + i, sums_grad + i * flat, sums.data() + i * flat, probes_grad);
    }
    MatmulParams transposed = Product(sums.data(), grad, weight_grad, p.heads, rows, p.width);
    transposed.row_stride = 1;
    transposed.depth_stride = flat;
    transposed.add = first != begin;
    MultiplyHeads(transposed, p.heads, p.depth, p.depth);
  }
}

constexpr int kManyHeads = std::min<int>(4, kNarrowLanes);

void InputAttentionForwardSimd(const InputAttentionParams& p, int64_t begin, int64_t end) {
  (p.heads == 1 ? Forward<1> : Forward<kManyHeads>)(p, begin, end);
}

void InputAttentionBackwardChunksSimd(const InputAttentionParams& p, int64_t begin, int64_t end) {
  for (int64_t chunk = begin; chunk < end; ++chunk) {
    (p.heads == 1 ? BackwardChunk<1> : BackwardChunk<kManyHeads>)(p, chunk);
  }
}

// An input's gradient is a weighted sum of its rows' sums' gradients, and of the probes.
void InputAttentionBackwardColumnsSimd(const InputAttentionParams p, int64_t begin, int64_t end) {
  std::vector<const float*> terms;
  std::vector<float> weights;
  const auto add = [&](const float* vectors, int64_t index, float weight) {
    if (weights.size() <= terms.size() * kNarrowLanes) weights.resize(2 * weights.size() + 64);
    weights[terms.size() * kNarrowLanes] = weight;
    terms.push_back(vectors + index * p.depth);
  };
  for (int64_t column = begin; column < end; ++column) {
    terms.clear();
    for (int64_t head = 0; head < p.heads; ++head) {
      const auto total = [&](const Csr& csr) {
        float sum = 0;
        for (int64_t at = csr.offsets[column]; at < csr.offsets[column + 1]; ++at) {
          sum += p.scores_grad[csr.Edge(at) * p.heads + head];
        }
        return sum;
      };
      if (column < p.rows) add(p.probes, head, total(p.graph));
      add(p.probes, p.heads + head, total(p.transpose));
      for (int64_t at = p.transpose.offsets[column]; at < p.transpose.offsets[column + 1]; ++at) {
        add(p.sums_grad, p.transpose.indices[at] * p.heads + head,
            p.edge_weights[p.transpose.edges[at] * p.heads + head]);
      }
    }
    Sums<1, false>(terms, weights.data(), 1, p.depth, p.input_grad + column * p.depth);
  }
}

}  // namespace
}  // namespace gannet::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gannet::internal {
GANNET_DISPATCH(InputAttentionForward, InputAttentionParams)
GANNET_DISPATCH(InputAttentionBackwardChunks, InputAttentionParams)
GANNET_DISPATCH(InputAttentionBackwardColumns, InputAttentionParams)
}  // namespace gannet::internal
#endif
