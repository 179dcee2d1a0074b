#include "training/tasks/labelled_nodes.h"

#include <ATen/ATen.h>

#include "graph_engine/query/split_reader.h"

namespace gannet::internal {

void ReadLabelled(const Graph& graph, const Task& task, const std::string& split,
                  const std::function<bool(const Array<NodeId>&, const at::Tensor&)>& take) {
  constexpr int64_t kValuesAtOnce = 1 << 15;
  if (split != kAllNodes && !graph.info().splits.contains(split)) return;
  const Task::TargetReader read = task.Targets(graph);
  for (SplitReader reader(graph, split, 1 + kValuesAtOnce / task.target().width); reader.Next();) {
    const at::Tensor targets = read(reader.nodes());
    const at::Tensor places = task.Labelled(targets).nonzero().flatten().contiguous();
    Array<NodeId> nodes;
    for (const int64_t place : std::span(places.const_data_ptr<int64_t>(), places.numel())) {
      nodes.push_back(reader.nodes()[place]);
    }
    if (!nodes.empty() && !take(nodes, targets.index_select(0, places))) return;
  }
}

TargetStream TargetsIn(const Graph& graph, std::shared_ptr<const Task> task,
                       const std::string& split) {
  return [graph, task = std::move(task), split](const TakeTargets& take) {
    ReadLabelled(graph, *task, split, [&](const Array<NodeId>&, const at::Tensor& targets) {
      take(targets);
      return true;
    });
  };
}

bool HasLabels(const Graph& graph, const Task& task, const std::string& split) {
  bool found = false;
  ReadLabelled(graph, task, split, [&](const Array<NodeId>&, const at::Tensor&) {
    found = true;
    return false;
  });
  return found;
}

bool LabelsDiffer(const Graph& graph, const Task& task, const std::string& split) {
  at::Tensor first;
  bool differ = false;
  ReadLabelled(graph, task, split, [&](const Array<NodeId>&, const at::Tensor& targets) {
    if (!first.defined()) first = targets[0];
    differ = targets.ne(first).any().item<bool>();
    return !differ;
  });
  return differ;
}

}  // namespace gannet::internal
