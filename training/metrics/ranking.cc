#include "training/metrics/ranking.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "training/metrics/class_metrics.h"

namespace gannet::internal {
namespace {

Tie AllOf(const Ranking& ranking) {
  Tie all;
  for (const Tie& tie : ranking) {
    all.negatives += tie.negatives;
    all.positives += tie.positives;
  }
  return all;
}

double ShareOf(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// The counts of the answer yes, if it is given down to each tie.
std::vector<ClassCounts> CountsByCut(const Ranking& ranking) {
  ClassCounts counts{.missed = AllOf(ranking).positives};
  std::vector<ClassCounts> cuts;
  cuts.reserve(ranking.size());
  for (const Tie& tie : ranking) {
    counts.found += tie.positives;
    counts.missed -= tie.positives;
    counts.wrong += tie.negatives;
    cuts.push_back(counts);
  }
  return cuts;
}

PrecisionAndRecall PointOf(const ClassCounts& counts) {
  return {.precision = ShareOf(counts.found, counts.found + counts.wrong),
          .recall = ShareOf(counts.found, counts.found + counts.missed)};
}

}  // namespace

Ranking RankingOf(const std::vector<float>& negatives, const std::vector<float>& positives) {
  Ranking ranking;
  auto negative = negatives.rbegin();
  auto positive = positives.rbegin();
  while (negative != negatives.rend() || positive != positives.rend()) {
    const bool is_positive =
        negative == negatives.rend() || (positive != positives.rend() && *positive > *negative);
    const float margin = is_positive ? *positive++ : *negative++;
    if (ranking.empty() || ranking.back().margin != margin) ranking.push_back({margin});
    if (is_positive) {
      ++ranking.back().positives;
    } else {
      ++ranking.back().negatives;
    }
  }
  return ranking;
}

Ranking Turned(Ranking ranking) {
  std::ranges::reverse(ranking);
  for (Tie& tie : ranking) tie = {-tie.margin, tie.positives, tie.negatives};
  return ranking;
}

double PositiveShare(const Ranking& ranking) {
  const Tie all = AllOf(ranking);
  return ShareOf(all.positives, all.positives + all.negatives);
}

double RocAuc(const Ranking& ranking) {
  double pairs = 0;
  double above = 0;
  for (const Tie& tie : ranking) {
    const auto positives = static_cast<double>(tie.positives);
    pairs += static_cast<double>(tie.negatives) * (above + positives / 2);
    above += positives;
  }
  return pairs / static_cast<double>(AllOf(ranking).negatives) / above;
}

double AveragePrecision(const Ranking& ranking) {
  double sum = 0;
  double recall = 0;
  for (const ClassCounts& counts : CountsByCut(ranking)) {
    const PrecisionAndRecall point = PointOf(counts);
    sum += point.precision * (point.recall - std::exchange(recall, point.recall));
  }
  return sum;
}

std::vector<PrecisionAndRecall> PrecisionRecallCurve(const Ranking& ranking) {
  constexpr double kLeastStep = 0.005;
  std::vector<PrecisionAndRecall> curve;
  double recall = 0;
  for (const ClassCounts& counts : CountsByCut(ranking)) {
    const PrecisionAndRecall point = PointOf(counts);
    if (point.recall < recall + kLeastStep && counts.missed > 0) continue;
    curve.push_back(point);
    recall = point.recall;
    if (counts.missed == 0) break;
  }
  return curve;
}

std::optional<double> BestCut(const Ranking& ranking) {
  const int64_t negatives = AllOf(ranking).negatives;
  const std::vector<ClassCounts> cuts = CountsByCut(ranking);
  std::optional<double> best;
  std::pair<double, double> best_merit(-1, 0);
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    const ClassCounts& yes = cuts[i];
    const ClassCounts no{.found = negatives - yes.wrong, .missed = yes.wrong, .wrong = yes.missed};
    const double margin = (ranking[i].margin + ranking[i + 1].margin) / 2;
    const std::pair merit(F1(yes).value_or(0) + F1(no).value_or(0), -std::abs(margin));
    if (merit <= best_merit) continue;
    best_merit = merit;
    best = margin;
  }
  return best;
}

}  // namespace gannet::internal
