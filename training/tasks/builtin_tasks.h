#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace gannet {
class Task;
}  // namespace gannet

namespace gannet::internal {

inline constexpr const char* kClassifyTask = "classify";
inline constexpr const char* kRegressTask = "regress";

// The values of --task.
inline std::vector<std::string> TaskNames() { return {kClassifyTask, kRegressTask}; }

std::shared_ptr<const Task> NewTask(const std::string& name, const FeatureInfo& target);

// For a column of the graph's nodes or, without one, for their label. Without a name it is the task
// that the values call for. A number is scaled by its values in `split`.
std::shared_ptr<const Task> NewTask(const std::string& name, const Graph& graph,
                                    const std::string& column, const std::string& split);

}  // namespace gannet::internal
