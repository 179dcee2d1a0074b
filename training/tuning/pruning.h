#pragma once

#include "training/tuning/tuning_record.h"

// The median rule: a trial is checked after 50 steps, 100, 200 and so on, and stops if its best
// epoch so far is worse than that of most earlier trials at that check.
namespace gannet::internal {

// As in TrialRecord.
std::vector<double> CurveOf(const TrainConfig& config, const Progress& progress);

bool IsBehind(const std::vector<double>& curve, const std::vector<TrialRecord>& earlier);

}  // namespace gannet::internal
