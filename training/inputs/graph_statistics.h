#pragma once

#include <optional>
#include <string>
#include <vector>

#include "training/settings/config.h"
#include "training/tasks/builtin_tasks.h"

// What a sample of the training nodes and their labels shows. No test label is used.
namespace gannet::internal {

std::vector<TypeId> LabelledTypes(const Graph& graph, const TrainConfig& config);

// How alike the labels at the two ends of an edge are: 1 for always the same, and 0 for no more
// than by chance. Nothing if too few edges join two training nodes. It needs the fitted inputs.
std::optional<double> LikenessOfNeighbors(const Graph& graph, const TrainConfig& config);

// The columns that repeat the target, where the importer could not know that.
std::vector<std::string> CopiesOfTarget(const Graph& graph, const TrainConfig& config);

// Whether one of two classes has so few of these examples that an untrained model could get the
// best ROC AUC by luck.
bool IsTooFewToRank(const Task& task, const TargetStream& validation);

// The one output that suits the training labels best: the logarithms of the classes' shares, or the
// mean.
std::vector<float> ConstantOutput(const Task& task, const TargetStream& targets);

}  // namespace gannet::internal
