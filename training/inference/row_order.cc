#include "training/inference/row_order.h"

#include <algorithm>
#include <numeric>

namespace gannet::internal {

std::shared_ptr<const Task> TaskForFiles(const AnswerRules& rules, const PredictionFiles& files,
                                         const Log& log) {
  if (files.threshold)
    return WithThreshold(*rules.task, *files.threshold, files.rank, rules.rarer_class, log);
  if (log && !rules.cut_note.empty()) log(rules.cut_note);
  return rules.task;
}

std::optional<Focus> RankingOfFiles(const Task& task, const PredictionFiles& files) {
  if (files.rank.empty()) return std::nullopt;
  return Focus(task, files.rank, "--rank");
}

Array<int64_t> BestFirst(std::span<const double> scores) {
  Array<int64_t> places(scores.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater(), [&](int64_t place) { return scores[place]; });
  return places;
}

}  // namespace gannet::internal
