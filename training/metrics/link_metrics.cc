#include "training/metrics/link_metrics.h"

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <cmath>

#include "training/metrics/ranking.h"

namespace gannet::internal {
namespace {

constexpr int kListLength = 10;

double GainAt(double rank) { return 1 / std::log2(1 + rank); }

// A mean is kept as two sums.
void AddToMean(const std::string& name, double term, Totals& totals) {
  totals.sums[name].Add(term);
  totals.sums[name + " count"].Add(1);
}

void AddSampled(const at::Tensor& outputs, const at::Tensor& targets, Totals& totals) {
  const at::Tensor scores = outputs.contiguous();
  const auto columns = targets.accessor<int64_t, 1>();
  for (int64_t link = 0; link < scores.size(0); ++link) {
    const std::span row(scores.const_data_ptr<float>() + link * scores.size(1), scores.size(1));
    AddToMean("sampled_mrr", 1 / RankAmong(row[0], row.subspan(1)), totals);
    AddScore(row[0], /*is_link=*/true, totals);
    AddScore(row[columns[link]], /*is_link=*/false, totals);
  }
}

void SummarizeLinks(Totals totals, Score& score) {
  for (const std::string name :
       {"mrr", "hits_at_10", "recall_at_10", "ndcg_at_10", "sampled_mrr"}) {
    score.Set(name, totals.sums[name].value() / totals.sums[name + " count"].value());
  }
  if (totals.values["negatives"].empty()) return;
  const Ranking ranking = RankingOf(totals.values["negatives"], totals.values["links"]);
  score.roc_auc = RocAuc(ranking);
  score.Set("average_precision", AveragePrecision(ranking));
  score.curve = PrecisionRecallCurve(ranking);
}

}  // namespace

MetricSet LinkMetrics() {
  return {.metrics = {{"mrr", "MRR"},
                      {"hits_at_10", "hits@10"},
                      {"recall_at_10", "recall@10"},
                      {"ndcg_at_10", "NDCG@10"},
                      {"sampled_mrr", "sampled MRR"},
                      {"roc_auc", "ROC AUC"},
                      {"average_precision", "average precision"}},
          .deciding = {"sampled_mrr"},
          .add = AddSampled,
          .summarize = SummarizeLinks};
}

double RankAmong(float score, std::span<const float> others) {
  int64_t halves = 0;
  for (const float other : others) halves += (other > score ? 1 : 0) + (other >= score ? 1 : 0);
  return 1 + static_cast<double>(halves) / 2;
}

void AddRank(double rank, Totals& totals) {
  AddToMean("mrr", 1 / rank, totals);
  AddToMean("hits_at_10", rank <= kListLength ? 1 : 0, totals);
}

void AddList(std::span<const double> ranks, Totals& totals) {
  double found = 0;
  double gain = 0;
  for (const double rank : ranks) {
    if (rank > kListLength) continue;
    ++found;
    gain += GainAt(rank);
  }
  double best_gain = 0;
  for (int place = 1; place <= std::min<int64_t>(kListLength, std::ssize(ranks)); ++place) {
    best_gain += GainAt(place);
  }
  AddToMean("recall_at_10", found / static_cast<double>(ranks.size()), totals);
  AddToMean("ndcg_at_10", std::min(1.0, gain / best_gain), totals);
}

void AddScore(float score, bool is_link, Totals& totals) {
  if (score != kUnranked) totals.values[is_link ? "links" : "negatives"].push_back(score);
}

}  // namespace gannet::internal
