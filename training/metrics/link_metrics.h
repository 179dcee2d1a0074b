#pragma once

#include <span>

#include "gannet/metrics.h"

// How well links score beside pairs that are none.
namespace gannet::internal {

// The score of a pair that is no negative, and so is never ranked.
inline constexpr float kUnranked = -1e30F;

// Its `add` takes the outputs and targets of LinkPrediction's loss, and gives "sampled_mrr". The
// functions below add what the other metrics need.
MetricSet LinkMetrics();

// From 1. A score that ties with others has the mean of their ranks.
double RankAmong(float score, std::span<const float> others);

// For the MRR and the hits: a link's rank among its negatives.
void AddRank(double rank, Totals& totals);
// For recall and NDCG: where each of one source's links stands in its list.
void AddList(std::span<const double> ranks, Totals& totals);
// For ROC AUC and average precision.
void AddScore(float score, bool is_link, Totals& totals);

}  // namespace gannet::internal
