#pragma once

#include "training/tasks/builtin_tasks.h"
#include "training/trainer/builtin_model.h"

// The parts of Train for a config with edges.
namespace gannet::internal {

FitResult FitOnEdges(const TrainConfig& config, const BuiltInModel& model, const Workers& workers,
                     const FitOptions& options);

// Of the held-out splits.
std::map<std::string, Score> FinalEdgeScores(const TrainConfig& config, const BuiltInModel& model,
                                             const Workers& workers);

// The labels of the training edges. It borrows the config.
TargetStream TrainingEdgeTargets(const TrainConfig& config);

// On some validation edges.
std::vector<ColumnImportance> ImportanceForEdges(const TrainConfig& config,
                                                 const BuiltInModel& model, at::Device device);

// For links: popularity and, if pairs can have any, common neighbours.
std::vector<Baseline> LinkBaselines(const TrainConfig& config, const Workers& workers);
// For labels: the scores of the best constant answer.
std::map<std::string, Score> ConstantEdgeScores(const TrainConfig& config);

}  // namespace gannet::internal
