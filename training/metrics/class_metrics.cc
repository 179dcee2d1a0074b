// A classifier's totals are one of two tables of counts:
//
//   "choices", by true and predicted class, where a row has one class;
//   "answers", by class and Outcome, where a row has a yes or no for each of several classes.
//
// With two classes, the values "negatives" and "positives" say how far each example of the first
// and of the second class leans to the second. With several answers a row those would be too many,
// so the table "margins" counts them by their rounded logit and their truth.
#include "training/metrics/class_metrics.h"

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/fail.h"
#include "training/metrics/ranking.h"

namespace gannet {
namespace internal {
namespace {

constexpr double kStepsInALogit = 128;
constexpr double kRareBelow = 1.0 / 3;

enum Outcome : uint8_t { kRightlyNo, kWrong, kMissed, kFound, kOutcomes };

Outcome OutcomeOf(bool truth, bool answer) {
  if (truth) return answer ? kFound : kMissed;
  return answer ? kWrong : kRightlyNo;
}

// NaN has no rank. The loss reports it.
void AddMargin(bool positive, float margin, Totals& totals) {
  totals.values[positive ? "positives" : "negatives"].push_back(std::isnan(margin) ? 0 : margin);
}

// The cell of the last class is always there, so that the table tells how many classes there are.
CountTable& ChoicesAmong(int64_t classes, Totals& totals) {
  CountTable& choices = totals.counts["choices"];
  choices.try_emplace({classes - 1, classes - 1}, 0);
  return choices;
}

void AddChoices(std::span<const float> logits, int64_t classes, std::span<const int64_t> labels,
                double cut, Totals& totals) {
  CountTable& choices = ChoicesAmong(classes, totals);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) continue;
    RequireInRange("a label", labels[i], 0, classes - 1);
    const std::span row = logits.subspan(i * classes, classes);
    ++choices[{labels[i], ChosenClass(row, cut)}];
    if (classes == 2) AddMargin(labels[i] == 1, row[1] - row[0], totals);
  }
}

// A single yes or no is a choice between two classes.
void AddSingleAnswers(std::span<const float> logits, std::span<const int64_t> labels, double cut,
                      Totals& totals) {
  CountTable& choices = ChoicesAmong(2, totals);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) continue;
    ++choices[{labels[i] > 0 ? 1 : 0, logits[i] > cut ? 1 : 0}];
    AddMargin(labels[i] > 0, logits[i], totals);
  }
}

void AddAnswers(std::span<const float> logits, int64_t classes, std::span<const int64_t> labels,
                double cut, Totals& totals) {
  constexpr float kFarthestLogit = 32;
  CountTable& margins = totals.counts["margins"];
  std::vector<std::array<int64_t, kOutcomes>> counts(classes);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) continue;
    ++counts[i % classes][OutcomeOf(labels[i] > 0, logits[i] > cut)];
    const float logit =
        std::isnan(logits[i]) ? 0 : std::clamp(logits[i], -kFarthestLogit, kFarthestLogit);
    ++margins[{std::llround(logit * kStepsInALogit), labels[i] > 0 ? 1 : 0}];
  }
  CountTable& answers = totals.counts["answers"];
  for (int64_t c = 0; c < classes; ++c) {
    for (int64_t outcome = 0; outcome < kOutcomes; ++outcome) {
      answers[{c, outcome}] += counts[c][outcome];
    }
  }
}

void AddClassTotals(const at::Tensor& outputs, const at::Tensor& targets, double cut,
                    Totals& totals) {
  const bool one_class = OneClassARow(outputs, targets);
  const at::Tensor floats = outputs.to(at::kFloat).contiguous();
  const at::Tensor integers = targets.to(at::kLong).contiguous();
  const std::span logits(floats.const_data_ptr<float>(), floats.numel());
  const std::span labels(integers.const_data_ptr<int64_t>(), integers.numel());
  const int64_t classes = floats.dim() == 2 ? floats.size(1) : 1;
  if (one_class) {
    AddChoices(logits, classes, labels, cut, totals);
  } else if (classes == 1) {
    AddSingleAnswers(logits, labels, cut, totals);
  } else {
    AddAnswers(logits, classes, labels, cut, totals);
  }
}

Ranking RankingOfCounts(const CountTable& margins) {
  Ranking ranking;
  for (const auto& [cell, count] : margins) {
    const double margin = static_cast<double>(cell.first) / kStepsInALogit;
    if (ranking.empty() || ranking.back().margin != margin) ranking.push_back({margin});
    if (cell.second == 1) {
      ranking.back().positives = count;
    } else {
      ranking.back().negatives = count;
    }
  }
  std::ranges::reverse(ranking);
  return ranking;
}

// Of two classes the second is sought, as 1 is among 0 and 1, unless the first is rare.
void SummarizeRanking(const Ranking& ranking, bool two_classes, Score& score) {
  const double share = PositiveShare(ranking);
  const bool both_occur = share > 0 && share < 1;
  if (!both_occur) return;
  const bool first_is_rare = two_classes && 1 - share < kRareBelow;
  if (two_classes) {
    score.roc_auc = RocAuc(ranking);
    score.sought_class = first_is_rare ? 0 : 1;
  }
  const Ranking sought = first_is_rare ? Turned(ranking) : ranking;
  score.Set("average_precision", AveragePrecision(sought));
  score.curve = PrecisionRecallCurve(sought);
  if (first_is_rare || share < kRareBelow) score.best_cut = BestCut(ranking);
}

void SummarizeChoices(const CountTable& choices, Score& score) {
  score.classes.resize(choices.rbegin()->first.first + 1);
  int64_t right = 0;
  int64_t all = 0;
  for (const auto& [cell, count] : choices) {
    const auto [label, choice] = cell;
    if (count > 0) score.confusion[cell] = count;
    all += count;
    if (label == choice) {
      right += count;
      score.classes[label].found += count;
    } else {
      score.classes[label].missed += count;
      score.classes[choice].wrong += count;
    }
  }
  if (all > 0) score.accuracy = static_cast<double>(right) / static_cast<double>(all);
}

void SummarizeAnswers(const CountTable& answers, Score& score) {
  ClassCounts together;
  int64_t rightly_no = 0;
  for (int64_t c = 0; answers.contains({c, kFound}); ++c) {
    const ClassCounts counts{.found = answers.at({c, kFound}),
                             .missed = answers.at({c, kMissed}),
                             .wrong = answers.at({c, kWrong})};
    score.classes.push_back(counts);
    together.found += counts.found;
    together.missed += counts.missed;
    together.wrong += counts.wrong;
    rightly_no += answers.at({c, kRightlyNo});
  }
  const int64_t right = together.found + rightly_no;
  const int64_t all = right + together.missed + together.wrong;
  if (all > 0) score.accuracy = static_cast<double>(right) / static_cast<double>(all);
  if (const std::optional<double> f1 = F1(together)) score.Set("micro_f1", *f1);
}

void SummarizeClasses(Totals totals, Score& score) {
  if (totals.counts.contains("choices")) {
    SummarizeChoices(totals.counts["choices"], score);
    SummarizeRanking(RankingOf(totals.values["negatives"], totals.values["positives"]),
                     /*two_classes=*/true, score);
  } else {
    SummarizeAnswers(totals.counts["answers"], score);
    SummarizeRanking(RankingOfCounts(totals.counts["margins"]), /*two_classes=*/false, score);
  }
  double sum = 0;
  double present = 0;
  for (const ClassCounts& counts : score.classes) {
    const std::optional<double> f1 = F1(counts);
    sum += f1.value_or(0);
    if (f1) ++present;
  }
  if (present > 0) score.macro_f1 = sum / present;
}

}  // namespace

std::optional<double> F1(const ClassCounts& counts) {
  const int64_t total = 2 * counts.found + counts.missed + counts.wrong;
  if (total == 0) return std::nullopt;
  return static_cast<double>(2 * counts.found) / static_cast<double>(total);
}

int64_t ChosenClass(std::span<const float> logits, double cut) {
  if (logits.size() == 2) return logits[1] - logits[0] > cut ? 1 : 0;
  return std::ranges::max_element(logits) - logits.begin();
}

bool OneClassARow(const at::Tensor& logits, const at::Tensor& labels) {
  Require(logits.defined() && labels.defined(), "a loss needs logits and labels");
  const bool one_class = logits.dim() == 2 && labels.dim() == 1 &&
                         labels.size(0) == logits.size(0) && labels.scalar_type() == at::kLong;
  const bool answers = (logits.dim() == 1 || logits.dim() == 2) && labels.sizes() == logits.sizes();
  Require((one_class || answers) && (logits.dim() == 1 || logits.size(1) > 0),
          "logits must be [rows, classes] with int64 labels [rows], or have the labels' "
          "shape; got logits ",
          logits.sizes(), " and ", labels.scalar_type(), " labels ", labels.sizes());
  return one_class;
}

}  // namespace internal

// A rare class hardly moves the accuracy, so that decides last.
MetricSet ClassMetrics(double cut) {
  return {.metrics = {{"accuracy", "accuracy"},
                      {"macro_f1", "macro F1"},
                      {"micro_f1", "micro F1"},
                      {"roc_auc", "ROC AUC"},
                      {"average_precision", "average precision"}},
          .deciding = {"roc_auc", "micro_f1", "accuracy"},
          .add = [cut](const at::Tensor& outputs, const at::Tensor& targets,
                       Totals& totals) { internal::AddClassTotals(outputs, targets, cut, totals); },
          .summarize = internal::SummarizeClasses};
}

}  // namespace gannet
