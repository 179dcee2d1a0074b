#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace at {
class Tensor;
}  // namespace at

namespace gannet {
class Task;
}  // namespace gannet

namespace gannet::internal {

inline constexpr const char* kClassifyTask = "classify";
inline constexpr const char* kRegressTask = "regress";
inline constexpr const char* kLinkTask = "link";
inline constexpr const char* kEmbedTask = "embed";

// The values of --task.
inline std::vector<std::string> TaskNames() {
  return {kClassifyTask, kRegressTask, kLinkTask, kEmbedTask};
}

std::shared_ptr<const Task> NewTask(const std::string& name, const FeatureInfo& target);

// Takes some targets, as a Task reads them.
using TakeTargets = std::function<void(const at::Tensor&)>;
// Gives all the targets of a split, some at a time.
using TargetStream = std::function<void(const TakeTargets&)>;

// A number to predict, scaled to a mean of 0 and a standard deviation of 1.
FeatureInfo Standardized(FeatureInfo target, const TargetStream& targets);

// For a column of the graph's nodes or, without one, for their label. Without a name it is the task
// that the values call for. A number is scaled by its values in `split`.
std::shared_ptr<const Task> NewTask(const std::string& name, const Graph& graph,
                                    const std::string& column, const std::string& split);

}  // namespace gannet::internal
