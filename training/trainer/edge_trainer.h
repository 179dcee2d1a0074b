#pragma once

#include "training/trainer/builtin_model.h"

// The parts of Train for a config with edges.
namespace gannet::internal {

FitResult FitOnEdges(const TrainConfig& config, const BuiltInModel& model, const Workers& workers,
                     const FitOptions& options);

// Of the held-out splits.
std::map<std::string, Score> FinalEdgeScores(const TrainConfig& config, const BuiltInModel& model,
                                             const Workers& workers);

// For links: popularity and, if pairs can have any, common neighbours.
std::vector<Baseline> LinkBaselines(const TrainConfig& config, const Workers& workers);
// For labels: the scores of the best constant answer.
std::map<std::string, Score> ConstantEdgeScores(const TrainConfig& config);

}  // namespace gannet::internal
