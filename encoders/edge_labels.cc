#include "encoders/edge_labels.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/quoted.h"
#include "encoders/columns.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

// What each of the feature's classes stands for.
std::vector<double> MeaningsOf(const FeatureInfo& feature,
                               const std::vector<std::string>& classes) {
  if (classes.empty()) return NumbersOfClasses(feature);
  if (feature.classes.empty()) {
    Fail(ErrorCode::kFailedPrecondition, "the edges' ", feature.name, " holds numbers, and ",
         "classes are needed; import the graph with --label-kind class");
  }
  std::vector<double> places;
  for (const std::string& name : feature.classes) {
    const auto found = std::ranges::find(classes, name);
    if (found == classes.end()) {
      Fail(ErrorCode::kFailedPrecondition, "this graph's edges have the ", feature.name, " ",
           Quoted(name), ", which is not one of ", Printable(Join(classes), 400));
    }
    places.push_back(static_cast<double>(found - classes.begin()));
  }
  return places;
}

}  // namespace

std::vector<double> NumbersOfClasses(const FeatureInfo& label) {
  std::vector<double> numbers;
  for (const std::string& name : label.classes) {
    double& number = numbers.emplace_back();
    if (absl::SimpleAtod(name, &number) && std::isfinite(number) && label.width == 1) continue;
    Fail(ErrorCode::kFailedPrecondition, "the target must be one number, and it has the class ",
         Quoted(name), "; use --task classify");
  }
  return numbers;
}

std::vector<double> EdgeLabels(const Graph& graph, const std::string& name,
                               const std::vector<std::string>& classes,
                               std::span<const EdgeId> edges, std::span<const TypeId> types) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> labels(edges.size(), kNone);
  const FeatureInfo* feature = FeatureNamed(graph.info().edge_features, name);
  if (feature == nullptr || edges.empty()) return labels;
  if (feature->width != 1 || feature->kind == FeatureKind::kString) {
    Fail(ErrorCode::kFailedPrecondition, "an edge's ", name, " must be one class or one number");
  }
  const std::vector<double> meanings = MeaningsOf(*feature, classes);
  graph.ReadEdgeFeatures(edges, {{name, labels}});
  for (size_t i = 0; i < labels.size(); ++i) {
    if (!IsForType(*feature, types[i]) || (!meanings.empty() && labels[i] < 0)) {
      labels[i] = kNone;
    } else if (!meanings.empty()) {
      labels[i] = meanings.at(static_cast<size_t>(labels[i]));
    }
  }
  return labels;
}

}  // namespace gannet::internal
