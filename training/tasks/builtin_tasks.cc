#include "training/tasks/builtin_tasks.h"

#include <ATen/ATen.h>

#include <cmath>

#include "base/fail.h"
#include "encoders/columns.h"
#include "gannet/task.h"
#include "training/tasks/labelled_nodes.h"
#include "training/tasks/target_column.h"

namespace gannet::internal {
namespace {

void RequireNodeLabels(const GraphInfo& info) {
  if (FeatureNamed(info.node_features, "label") != nullptr) return;
  Fail(ErrorCode::kFailedPrecondition, "the graph has no labels; name a column of the nodes to ",
       "predict with --target, import the graph with --labels or --label-column, or use --task ",
       "link or --task embed");
}

}  // namespace

FeatureInfo Standardized(FeatureInfo target, const TargetStream& targets) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  targets([&](const at::Tensor& some) {
    for (const double value : std::span(some.const_data_ptr<double>(), some.numel())) {
      const double step = value - mean;
      mean += step / ++count;
      squares += step * (value - mean);
    }
  });
  target.scaling = "column";
  target.column_offsets = {static_cast<float>(mean)};
  target.column_factors = {squares > 0 ? static_cast<float>(std::sqrt(count / squares)) : 1};
  if (!std::isfinite(target.column_offsets[0]) || !std::isnormal(target.column_factors[0])) {
    Fail(ErrorCode::kFailedPrecondition, "the target's numbers are beyond the range of a float; ",
         "import them in another unit");
  }
  return target;
}

std::shared_ptr<const Task> NewTask(const std::string& name, const FeatureInfo& target) {
  if (name == kClassifyTask) return Classification(target);
  if (name == kLinkTask) return LinkPrediction();
  if (name == kEmbedTask) return NodeEmbedding();
  Require(name == kRegressTask, "the built-in tasks are ", Join(TaskNames()), ", not ", name);
  return Regression(target);
}

std::shared_ptr<const Task> NewTask(const std::string& name, const Graph& graph,
                                    const std::string& column, const std::string& split) {
  if (column.empty()) RequireNodeLabels(graph.info());
  const FeatureInfo target = DescribeTarget(graph, column.empty() ? "label" : column, name);
  if (!target.classes.empty()) return Classification(target);
  return Regression(Standardized(target, TargetsIn(graph, Regression(target), split)));
}

}  // namespace gannet::internal
