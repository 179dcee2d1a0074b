#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace gannet {
class Task;
}  // namespace gannet

namespace gannet::internal {

inline constexpr const char* kDefaultTask = "classify";

// The values of --task.
std::vector<std::string> TaskNames();

std::shared_ptr<const Task> NewTask(const std::string& name, const FeatureInfo& target);
// For the graph's node feature "label".
std::shared_ptr<const Task> NewTask(const std::string& name, const Graph& graph);

}  // namespace gannet::internal
