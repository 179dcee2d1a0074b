#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gannet/score.h"

// Figures of a model that ranks yes-or-no examples by a margin, whatever cut is made later.
namespace gannet::internal {

// The examples that have one margin.
struct Tie {
  double margin = 0;
  int64_t negatives = 0;
  int64_t positives = 0;
};

// By descending margin. It has both negatives and positives.
using Ranking = std::vector<Tie>;

// From margins that ascend.
Ranking RankingOf(const std::vector<float>& negatives, const std::vector<float>& positives);
// The negatives become the positives, and the margins change their sign.
Ranking Turned(Ranking ranking);

double PositiveShare(const Ranking& ranking);
// The chance that a positive ranks above a negative, with ties counting half.
double RocAuc(const Ranking& ranking);
// The mean over the positives of the precision down to each, as scikit-learn has it.
double AveragePrecision(const Ranking& ranking);
// At most about 200 points, by ascending recall.
std::vector<PrecisionAndRecall> PrecisionRecallCurve(const Ranking& ranking);

// The margin above which to say yes for the best mean of both answers' F1. It lies midway between
// two examples, so some get each answer. Nothing if all margins are equal.
std::optional<double> BestCut(const Ranking& ranking);

}  // namespace gannet::internal
