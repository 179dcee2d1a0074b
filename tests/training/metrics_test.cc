#include "gannet/metrics.h"

#include <ATen/ATen.h>

#include <random>

#include "gannet/loss.h"
#include "tests/support/helpers.h"
#include "training/loop/early_stopping.h"
#include "training/metrics/link_metrics.h"
#include "training/metrics/scorer.h"

namespace gannet::test {
namespace {

using internal::Scorer;

// As if one worker had the rows before `cut`, and another the rest.
Score ScoreInTwoParts(const at::Tensor& logits, const at::Tensor& labels, int64_t cut) {
  Scorer first(ClassMetrics());
  Scorer second(ClassMetrics());
  first.Add(ClassLoss(logits.slice(0, 0, cut), labels.slice(0, 0, cut)));
  second.Add(ClassLoss(logits.slice(0, cut), labels.slice(0, cut)));
  return first.Merged({first.Encode(), second.Encode()});
}

TEST(Score, OfTwoClassesIsTheSameInAnyParts) {
  // The margins of class 1 are 2, 1 and -1, and those of class 0 are 1 and -3.
  const at::Tensor logits =
      at::tensor({0, 2, 0, 1, 1, 0, 5, 6, 3, 0, 9, 9}).to(at::kFloat).view({6, 2});
  const at::Tensor labels = at::tensor({1, 1, 1, 0, 0, -1}).to(at::kLong);
  for (int64_t cut = 0; cut <= 6; ++cut) {
    const Score score = ScoreInTwoParts(logits, labels, cut);
    EXPECT_EQ(score.count, 5);
    EXPECT_EQ(score.accuracy, 0.6);
    EXPECT_DOUBLE_EQ(score.macro_f1.value_or(0), (1.0 / 2 + 2.0 / 3) / 2);
    EXPECT_EQ(score.Get("roc_auc"), 4.5 / 6);
    EXPECT_DOUBLE_EQ(score.Get("average_precision").value_or(0), (1 + 2.0 / 3 + 3.0 / 4) / 3);
    EXPECT_EQ(score.confusion, (CountTable{{{0, 0}, 1}, {{0, 1}, 1}, {{1, 0}, 1}, {{1, 1}, 2}}));
  }
}

TEST(Score, OfSeveralLabelsLeavesOutAClassThatNeverOccurs) {
  const Score score =
      ScoreInTwoParts(at::tensor({1, 1, -1, 1, -1, -1, 1, 1, 1}).to(at::kFloat).view({3, 3}),
                      at::tensor({1, 0, 0, 1, 1, 0, -1, -1, -1}).view({3, 3}), 1);
  EXPECT_EQ(score.accuracy, 4.0 / 6);
  EXPECT_EQ(score.macro_f1, 0.5);
  EXPECT_EQ(score.Get("micro_f1"), 4.0 / 6);
  EXPECT_EQ(score.roc_auc, std::nullopt);
}

TEST(Score, OfLinksGivesTiesTheirMeanRank) {
  EXPECT_EQ(internal::RankAmong(2, std::array{3.0F, 2.0F, 2.0F, 2.0F, 1.0F}), 3.5);
  Scorer scorer(internal::LinkMetrics());
  for (const double rank : {1.0, 4.0, 10.5, 20.0}) internal::AddRank(rank, scorer.totals());
  internal::AddList(std::array{3.0, 11.0}, scorer.totals());
  internal::AddList(std::array{1.0}, scorer.totals());
  const Score score = scorer.Merged({scorer.Encode()});
  EXPECT_DOUBLE_EQ(score.Get("mrr").value_or(0), (1 + 1 / 4.0 + 1 / 10.5 + 1 / 20.0) / 4);
  EXPECT_EQ(score.Get("hits_at_10"), 0.5);
  EXPECT_EQ(score.Get("recall_at_10"), 0.75);
  EXPECT_DOUBLE_EQ(score.Get("ndcg_at_10").value_or(0), (0.5 / (1 + 1 / std::log2(3)) + 1) / 2);
}

TEST(ExactSum, IsTheSameInAnyOrderAndParts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<double> terms{0.125};
    for (int i = 0; i < 100; ++i) {
      const double term = std::ldexp(std::normal_distribution()(random), i * 4 - 200);
      terms.insert(terms.end(), {term, -term});
    }
    std::ranges::shuffle(terms, random);
    std::array<ExactSum, 3> parts;
    for (const double term : terms) parts[random() % parts.size()].Add(term);
    ExactSum all;
    for (const ExactSum& part : parts) all.Add(part);
    ASSERT_EQ(all.value(), 0.125);
  }
  ExactSum overflowed;
  overflowed.Add(1);
  overflowed.Add(INFINITY);
  EXPECT_EQ(overflowed.value(), INFINITY);
}

TEST(EarlyStopping, FollowsTheDirectionOfTheDecidingMetric) {
  for (const Better better : {Better::kLower, Better::kHigher}) {
    internal::EarlyStopping stopping({.metrics = {{"m", "m", better}}, .deciding = {"m"}});
    Progress progress;
    std::vector<bool> best;
    for (const double value : {2, 1, 3}) {
      progress.epochs.emplace_back().validation = Score{.others = {{"m", value}}};
      best.push_back(stopping.Follow(progress));
    }
    EXPECT_THAT(best, ElementsAre(true, better == Better::kLower, better == Better::kHigher));
  }
}

TEST(EarlyStopping, WithLeewayPrefersAMuchLowerLossNearTheHighestMetric) {
  const auto best_epochs = [](double leeway) {
    internal::EarlyStopping stopping(ClassMetrics(), 0, leeway);
    Progress progress;
    std::vector<bool> best;
    for (const auto& [auc, loss] :
         {std::pair{0.957, 0.4}, {0.955, 0.3}, {0.954, 0.29}, {0.946, 0.2}}) {
      Score& score = progress.epochs.emplace_back().validation.emplace(Score{.loss = loss});
      score.roc_auc = auc;
      best.push_back(stopping.Follow(progress));
    }
    return best;
  };
  EXPECT_THAT(best_epochs(0), ElementsAre(true, false, false, false));
  EXPECT_THAT(best_epochs(0.01), ElementsAre(true, true, false, false));
}

TEST(EarlyStopping, FollowsTheLossWhereTheDecidingMetricIsUndefined) {
  internal::EarlyStopping stopping({.metrics = {{"m", "m"}}, .deciding = {"m"}});
  Progress progress;
  std::vector<bool> best;
  for (const double loss : {2, 1, 3}) {
    progress.epochs.emplace_back().validation.emplace(Score{.loss = loss}).Set("m", NAN);
    best.push_back(stopping.Follow(progress));
  }
  EXPECT_THAT(best, ElementsAre(true, true, false));
}

}  // namespace
}  // namespace gannet::test
