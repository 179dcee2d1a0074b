#include "training/metrics/scorer.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "gannet/loss.h"

namespace gannet {

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExactSum, multiples, not_finite)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Totals, sums, counts, values)
// NOLINTEND(misc-use-internal-linkage)

namespace internal {
namespace {

void AddTotals(const Totals& part, Totals& all) {
  for (const auto& [name, sum] : part.sums) all.sums[name].Add(sum);
  for (const auto& [name, table] : part.counts) {
    CountTable& merged = all.counts[name];
    for (const auto& [cell, count] : table) merged[cell] += count;
  }
  for (const auto& [name, values] : part.values) {
    std::ranges::copy(values, std::back_inserter(all.values[name]));
  }
}

void SortWithNaNLast(std::vector<float>& values) {
  const auto not_numbers =
      std::ranges::partition(values, [](float value) { return !std::isnan(value); });
  std::sort(values.begin(), not_numbers.begin());
}

}  // namespace

void Scorer::Add(const Loss& loss) {
  if (loss.count == 0) return;
  Add(loss.sum.item<double>(), loss.count);
  if (!loss.logits.defined() || !metrics_.add) return;
  Require(loss.labels.defined(), "a loss with logits needs labels too");
  metrics_.add(loss.logits.detach().cpu(), loss.labels.cpu(), totals_);
}

void Scorer::Add(double loss, int64_t count) {
  loss_.Add(loss);
  count_ += count;
}

std::string Scorer::Encode() const {
  std::string bytes;
  Json::to_cbor(Json{{"loss", loss_}, {"count", count_}, {"totals", totals_}}, bytes);
  return bytes;
}

Score Scorer::Merged(const std::vector<std::string>& parts) const {
  ExactSum loss;
  Totals totals;
  Score score;
  for (const std::string& bytes : parts) {
    const Json part = Json::from_cbor(bytes);
    loss.Add(part.at("loss").get<ExactSum>());
    score.count += part.at("count").get<int64_t>();
    AddTotals(part.at("totals").get<Totals>(), totals);
  }
  if (score.count > 0) score.loss = loss.value() / static_cast<double>(score.count);
  if (totals.sums.empty() && totals.counts.empty() && totals.values.empty()) return score;
  for (auto& [name, values] : totals.values) SortWithNaNLast(values);
  metrics_.summarize(std::move(totals), score);
  return score;
}

Metric DecidingMetric(const MetricSet& metrics, const Score& score) {
  for (const std::string& name : metrics.deciding) {
    const auto metric = std::ranges::find(metrics.metrics, name, &Metric::name);
    Require(metric != metrics.metrics.end(), "the deciding metric ", name,
            " is not one of its set's metrics");
    if (score.Get(name)) return *metric;
  }
  return LossMetric();
}

std::vector<Metric> MetricsIn(const MetricSet& metrics, const Score& score) {
  std::vector<Metric> present = metrics.metrics;
  std::erase_if(present, [&](const Metric& metric) { return !score.Get(metric.name); });
  return present;
}

}  // namespace internal
}  // namespace gannet
