#include "training/tasks/builtin_tasks.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "gannet/task.h"
#include "training/inputs/usable_columns.h"

namespace gannet::internal {
namespace {

struct BuiltInTask {
  const char* name;
  std::shared_ptr<const Task> (*make)(const FeatureInfo& target);
};

constexpr std::array kBuiltInTasks{
    BuiltInTask{kDefaultTask, Classification},
};

}  // namespace

std::vector<std::string> TaskNames() {
  std::vector<std::string> names;
  names.reserve(kBuiltInTasks.size());
  for (const BuiltInTask& task : kBuiltInTasks) names.emplace_back(task.name);
  return names;
}

std::shared_ptr<const Task> NewTask(const std::string& name, const FeatureInfo& target) {
  for (const BuiltInTask& task : kBuiltInTasks) {
    if (task.name == name) return task.make(target);
  }
  Fail(ErrorCode::kInvalidArgument, "the built-in tasks are ", Join(TaskNames()), ", not ", name);
}

std::shared_ptr<const Task> NewTask(const std::string& name, const Graph& graph) {
  RequireClassesOfNodes(graph.info());
  if (std::ranges::count(graph.info().node_features, "label", &FeatureInfo::name) == 0) {
    Fail(ErrorCode::kFailedPrecondition, "the graph has no labels (a node feature \"label\"), so ",
         "there is nothing to train on; import it with --labels or --label-column, or use gannet "
         "predict");
  }
  return NewTask(name, graph.NodeFeatureInfo("label"));
}

}  // namespace gannet::internal
