#include "training/edges/link_ranking.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "base/pieces.h"
#include "base/random.h"
#include "encoders/items.h"
#include "training/edges/neighborhoods.h"
#include "training/inference/model_layers.h"
#include "training/metrics/link_metrics.h"
#include "training/metrics/scorer.h"

namespace gannet::internal {
namespace {

// Beyond these, an even spread of the sources and of the moments is ranked.
constexpr int64_t kMostComparisons = 4'000'000'000;
constexpr int64_t kMostNodesOfAllMoments = 500'000;

double LogSumExp(std::span<float> scores) {
  return at::from_blob(scores.data(), {1, std::ssize(scores)}).logsumexp(1).item<double>();
}

// The cross entropy of a link against negatives of this LogSumExp.
double LossAgainst(double score, double negatives) {
  const double margin = negatives - score;
  return std::max(margin, 0.0) + std::log1p(std::exp(-std::abs(margin)));
}

void RankAmongGiven(const Array<float>& links, Array<float> negatives, Scorer& scorer) {
  std::ranges::sort(negatives);
  const double all = LogSumExp(negatives);
  for (const float score : links) {
    const auto ties = std::ranges::equal_range(negatives, score);
    AddRank(static_cast<double>(1 + (negatives.end() - ties.end())) +
                static_cast<double>(ties.size()) / 2,
            scorer.totals());
    AddScore(score, /*is_link=*/true, scorer.totals());
    scorer.Add(LossAgainst(score, all), 1);
  }
  for (const float score : negatives) AddScore(score, /*is_link=*/false, scorer.totals());
}

// kUnranked if a few draws find none.
float RandomNegative(std::span<const float> scores, const Stream& stream) {
  constexpr uint64_t kMostDraws = 64;
  for (uint64_t draw = 0; draw < kMostDraws; ++draw) {
    const float score = scores[stream.Below(draw, scores.size())];
    if (score != kUnranked) return score;
  }
  return kUnranked;
}

// `links` are one source's, by target. `known` strikes out the other candidates that are no
// negatives.
void RankSource(const EdgeSetState& set, std::span<const Link> links, std::span<float> scores,
                KnownTargets* known, Scorer& scorer) {
  Array<NodeId> targets;
  for (const Link& link : links) targets.push_back(link.target);
  targets = Distinct(std::move(targets));
  std::vector<float> own;
  for (const NodeId target : targets) {
    own.push_back(std::exchange(scores[PlaceIn(set.candidates, target).value_or(0)], kUnranked));
  }
  if (known != nullptr) known->StrikeNext(scores);

  std::vector<double> ranks;
  std::vector<double> in_list;
  for (const float score : own) {
    ranks.push_back(RankAmong(score, scores));
    in_list.push_back(ranks.back() + RankAmong(score, own) - 1.5);  // It ties with itself.
  }
  AddList(in_list, scorer.totals());
  const double all = LogSumExp(scores);
  for (const Link& link : links) {
    const int64_t place = PlaceIn(targets, link.target).value_or(0);
    const Stream stream =
        Stream({}, Purpose::kNegatives).Fork(link.source).Fork(link.target).Fork(link.time);
    AddRank(ranks[place], scorer.totals());
    AddScore(own[place], /*is_link=*/true, scorer.totals());
    AddScore(RandomNegative(scores, stream), /*is_link=*/false, scorer.totals());
    scorer.Add(LossAgainst(own[place], all), 1);
  }
}

// Takes every `stride`th source, from number `first`.
void RankAmongAll(const EdgeSetState& set, const PairScorer& pairs, std::span<const Link> moment,
                  const EdgeView& view, int64_t first, int64_t stride, Scorer& scorer) {
  std::vector<Link> links(moment.begin(), moment.end());
  for (const Link& link : moment) {
    if (set.lists.symmetric) links.push_back({link.target, link.source, link.time});
  }
  std::ranges::stable_sort(links, {}, &Link::source);
  Array<NodeId> all;
  for (const Link& link : links) all.push_back(link.source);
  all = Distinct(std::move(all));
  Array<NodeId> sources;
  for (int64_t i = first; i < std::ssize(all); i += stride) sources.push_back(all[i]);

  KnownTargets known(set, sources);
  ScoreCandidates(set, pairs, sources, view, [&](NodeId source, std::span<float> scores) {
    // With times, an edge may come again.
    RankSource(set, std::ranges::equal_range(links, source, {}, &Link::source), scores,
               set.lists.timed ? nullptr : &known, scorer);
  });
}

}  // namespace

void KnownTargets::StrikeNext(std::span<float> scores) {
  constexpr size_t kSourcesAtOnce = 1024;
  if (row_ == rows_.rows()) {
    const size_t count = std::min(kSourcesAtOnce, waiting_.size());
    const std::vector<Time> now(count, kEndOfTime);  // An edge that was removed is not known.
    rows_ =
        set_.graph.Neighbors(waiting_.first(count), {.types = set_.lists.relations, .times = now});
    waiting_ = waiting_.subspan(count);
    row_ = 0;
  }
  for (const NodeId target : rows_.Row(row_++)) {
    if (const auto place = PlaceIn(set_.candidates, target)) scores[*place] = kUnranked;
  }
}

Score RankLinks(const EdgeSet& edges, const PairScorer& pairs, const std::string& split,
                std::span<const Link> negatives, const Workers& workers) {
  const EdgeSetState& set = EdgeSetState::Of(edges);
  const std::span<const Link> links = edges.links(split);
  const bool timed = set.lists.timed;
  const auto moments = Pieces(links, timed ? edges.batch_size() : links.size());
  const int64_t width = negatives.empty() ? std::ssize(set.candidates) : std::ssize(negatives);
  const Array<int64_t> taken =
      SpreadPositions(std::ssize(moments), 1 + kMostNodesOfAllMoments / width);
  Scorer scorer(LinkMetrics());
  for (int64_t turn = 0; turn < std::ssize(taken); ++turn) {
    const std::span<const Link> moment = moments[taken[turn]];
    const EdgeView view = timed ? EdgeView(moment) : EdgeView();
    // Workers take the moments in turn, or the sources of a single one.
    const bool shared = taken.size() == 1 && negatives.empty();
    if (!shared && turn % workers.size() != workers.rank()) continue;
    if (negatives.empty()) {
      const int64_t stride = 1 + std::ssize(moment) * width / kMostComparisons;
      RankAmongAll(set, pairs, moment, view, shared ? stride * workers.rank() : 0,
                   shared ? stride * workers.size() : stride, scorer);
    } else {
      RankAmongGiven(ToArray<float>(ScorePairs(set, pairs, moment, view)),
                     ToArray<float>(ScorePairs(set, pairs, negatives, view)), scorer);
    }
  }
  Score score = scorer.Merged(workers.Gather(scorer.Encode()));
  // An undirected edge was ranked from both of its ends.
  if (set.lists.symmetric && negatives.empty()) score.count = (score.count + 1) / 2;
  return score;
}

}  // namespace gannet::internal
