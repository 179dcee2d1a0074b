#include "training/edges/edge_answers.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "base/fail.h"
#include "base/pieces.h"
#include "training/edges/edge_batches.h"
#include "training/edges/link_ranking.h"
#include "training/inference/inference.h"
#include "training/loop/evaluate.h"
#include "training/metrics/link_metrics.h"

namespace gannet::internal {
namespace {

at::Tensor LabelOutputsInView(const SampledModel& sampled, std::span<const Link> links,
                              const EdgeView& view) {
  const EvaluationMode mode(*sampled.model.ptr());
  const EdgeSetState& set = EdgeSetState::Of(sampled.edges);
  at::Tensor outputs = sampled.model.ptr()
                           ->forward(BatchOfPairs(set, links, view, sampled.batches, sampled.key))
                           .cpu();
  if (!outputs.isfinite().all().item<bool>())
    Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
  return outputs;
}

// The first place from `from` on whose score exceeds `bound`, or the end. Nearly none does, so
// whole blocks are passed over by a loop that the compiler turns into vector instructions.
size_t NextAbove(std::span<const float> scores, size_t from, float bound) {
  constexpr size_t kBlock = 32;
  for (; from + kBlock <= scores.size(); from += kBlock) {
    int above = 0;
    for (size_t i = 0; i < kBlock; ++i) above |= scores[from + i] > bound ? 1 : 0;
    if (above != 0) break;
  }
  while (from < scores.size() && scores[from] <= bound) ++from;
  return from;
}

// `best` ends with the best first.
void KeepBest(NodeId source, std::span<const NodeId> candidates, std::span<const float> scores,
              size_t k, std::vector<Recommendation>& best) {
  const auto before = [](const Recommendation& first, const Recommendation& second) {
    return first.score > second.score ||
           (first.score == second.score && first.target < second.target);
  };
  best.clear();
  float to_beat = kUnranked;
  for (size_t i = NextAbove(scores, 0, to_beat); i < scores.size();
       i = NextAbove(scores, i + 1, to_beat)) {
    if (best.size() == k) {
      std::ranges::pop_heap(best, before);
      best.pop_back();
    }
    best.push_back({source, candidates[i], scores[i]});
    std::ranges::push_heap(best, before);
    if (best.size() == k) to_beat = best.front().score;
  }
  std::ranges::sort_heap(best, before);
  for (int64_t place = 0; place < std::ssize(best); ++place) best[place].rank = place + 1;
}

}  // namespace

void RequireNoColumnsOfItsOwn(const EdgeSet& edges) {
  if (edges.inputs().shape().link_width == 0) return;
  Fail(ErrorCode::kFailedPrecondition, "the model reads an edge's own columns, weight or type, ",
       "which a pair lacks; import the pairs as edges without labels, and predict for those");
}

at::Tensor LabelOutputsOfPairs(const SampledModel& sampled, std::span<const Link> pairs) {
  constexpr size_t kPairsAtOnce = 4096;
  RequireNoColumnsOfItsOwn(sampled.edges);
  std::vector outputs{at::empty({0, sampled.model->options().outputs})};
  for (const std::span<const Link> some : Pieces(pairs, kPairsAtOnce)) {
    outputs.push_back(LabelOutputsInView(sampled, some, {}));
  }
  return at::cat(outputs);
}

at::Tensor LabelOutputsOfSplit(const SampledModel& sampled, const std::string& split) {
  const std::vector<Link>& links = sampled.edges.links(split);
  const int64_t count = std::ssize(links);
  const bool timed = sampled.edges.inputs().shape().timed;
  // A graph to predict for may have few labels, and many edges without.
  const int64_t size = std::max(sampled.edges.batch_size(), std::min<int64_t>(count / 200, 4096));
  const int64_t batches = (count + size - 1) / size;
  at::Tensor outputs = at::empty({count, sampled.model->options().outputs});
  for (int64_t batch = 0; batch < batches; ++batch) {
    // Without times a batch is spread out, or it would hide all of a node's edges at once.
    const int64_t end = timed ? std::min(count, (batch + 1) * size) : count;
    Array<int64_t> places;
    std::vector<Link> some;
    for (int64_t i = timed ? batch * size : batch; i < end; i += timed ? 1 : batches) {
      places.push_back(i);
      some.push_back(links[i]);
    }
    outputs.index_copy_(0, ToTensor(std::move(places)),
                        LabelOutputsInView(sampled, some, EdgeView(some)));
  }
  return outputs;
}

void Recommend(const SampledModel& sampled, std::span<const NodeId> sources,
               const EdgeQuestion& question,
               const std::function<void(std::span<const Recommendation>)>& take) {
  RequireInRange("--top-k", question.top_k, 1, INT32_MAX);
  const EdgeSetState& set = EdgeSetState::Of(sampled.edges);
  KnownTargets known(set, sources);
  std::vector<Recommendation> best;
  ScoreCandidates(set, ModelScorer(sampled), sources, {},
                  [&](NodeId source, std::span<float> scores) {
                    if (!question.keep_known) known.StrikeNext(scores);
                    KeepBest(source, set.candidates, scores, question.top_k, best);
                    take(best);
                  });
}

}  // namespace gannet::internal
