#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace gannet::internal {

// A column of the nodes that is to be predicted: a feature of its own, or one number of a wider
// one.
class TargetColumn {
 public:
  TargetColumn(Graph graph, FeatureInfo feature, int64_t place)
      : graph_(std::move(graph)), feature_(std::move(feature)), place_(place) {}

  // By the name of a feature or of a column. A name that several node types have needs its type,
  // as in "user:age".
  static std::optional<TargetColumn> Find(const Graph& graph, const std::string& name);
  // The same, but a name that is not there is kFailedPrecondition.
  static TargetColumn Get(const Graph& graph, const std::string& name);

  const FeatureInfo& feature() const { return feature_; }
  bool holds_text() const { return feature_.kind == FeatureKind::kString; }
  bool holds_sets() const;

  // In the user's units. NaN for a node without one.
  std::vector<double> Numbers(std::span<const NodeId> nodes) const;
  // Each node's values as text: none, one, or the members of a set.
  std::vector<std::vector<std::string>> Words(std::span<const NodeId> nodes) const;

 private:
  Graph graph_;
  FeatureInfo feature_;
  int64_t place_;  // In a row of the feature.
};

// The column as a task's target, under this name. It has classes unless it is to be a number.
// `task` is "classify", "regress", or empty to go by the column's values.
FeatureInfo DescribeTarget(const Graph& graph, const std::string& name, const std::string& task);

}  // namespace gannet::internal
