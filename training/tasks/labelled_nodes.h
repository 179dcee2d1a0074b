#pragma once

#include <functional>
#include <string>

#include "gannet/task.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {

// Gives `take` the split's nodes that have a target, and those targets, some at a time and until it
// returns false. A split that the graph lacks has none.
void ReadLabelled(const Graph& graph, const Task& task, const std::string& split,
                  const std::function<bool(const Array<NodeId>&, const at::Tensor&)>& take);

// The same, without the nodes and to the end.
TargetStream TargetsIn(const Graph& graph, std::shared_ptr<const Task> task,
                       const std::string& split);

bool HasLabels(const Graph& graph, const Task& task, const std::string& split);
// Whether two of the split's nodes have different targets.
bool LabelsDiffer(const Graph& graph, const Task& task, const std::string& split);

}  // namespace gannet::internal
