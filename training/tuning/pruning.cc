#include "training/tuning/pruning.h"

#include <algorithm>
#include <limits>

namespace gannet::internal {

std::vector<double> CurveOf(const TrainConfig& config, const Progress& progress) {
  constexpr int64_t kFirstCheck = 50;
  std::vector<double> curve;
  double best = std::numeric_limits<double>::lowest();
  int64_t steps = 0;
  for (const Epoch& epoch : progress.epochs) {
    steps += epoch.steps;
    if (epoch.validation) best = std::max(best, MeritOf(config, *epoch.validation).value);
    while (steps >= kFirstCheck << curve.size()) curve.push_back(best);
  }
  return curve;
}

bool IsBehind(const std::vector<double>& curve, const std::vector<TrialRecord>& earlier) {
  constexpr int kFewestRivals = 3;
  if (curve.empty()) return false;
  const size_t check = curve.size() - 1;
  int rivals = 0;
  int ahead = 0;
  for (const TrialRecord& trial : earlier) {
    const bool reached = check < trial.curve.size();
    if (!reached && trial.end != TrialEnd::kFinished) continue;
    ++rivals;
    if ((reached ? trial.curve[check] : trial.merit.value) > curve[check]) ++ahead;
  }
  return rivals >= kFewestRivals && 2 * ahead > rivals;
}

}  // namespace gannet::internal
