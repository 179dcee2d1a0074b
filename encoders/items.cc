#include "encoders/items.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/quoted.h"
#include "encoders/columns.h"

namespace gannet::internal {
namespace {

// Empty stays empty.
template <class Values>
Values Picked(const Values& values, const Array<int64_t>& places) {
  Values picked;
  if (values.empty()) return picked;
  picked.reserve(places.size());
  for (const int64_t place : places) picked.push_back(values[place]);
  return picked;
}

std::string WhatItHolds(const FeatureInfo& feature) {
  if (feature.kind == FeatureKind::kString) return "categories or text";
  return HoldsTimes(feature) ? "times" : "numbers";
}

}  // namespace

Items Items::At(const Array<int64_t>& places) const {
  Items some{.graph = graph,
             .scope = scope,
             .nodes = Picked(nodes, places),
             .edges = Picked(edges, places),
             .types = Picked(types, places),
             .times = Picked(times, places),
             .latest = latest};
  for (const auto& [name, values] : measures) some.measures[name] = Picked(values, places);
  return some;
}

Array<int64_t> Items::PlacesWith(const FeatureInfo& feature) const {
  Array<int64_t> places;
  for (int64_t row = 0; row < size(); ++row) {
    if (IsForType(feature, types[row])) places.push_back(row);
  }
  return places;
}

Items Items::Thinned(int64_t most) const { return At(SpreadPositions(size(), most)); }

const FeatureInfo& Items::Counterpart(const FeatureInfo& fitted) const {
  const FeatureInfo* given = FeatureNamed(FeaturesOf(graph.info(), scope), fitted.name);
  if (given != nullptr && WhatItHolds(*given) == WhatItHolds(fitted)) return *given;
  Fail(ErrorCode::kFailedPrecondition, "the model needs the ", kScopeNames[scope], " column ",
       Quoted(fitted.columns.empty() ? fitted.name : ColumnName(fitted, fitted.columns[0])), " as ",
       WhatItHolds(fitted), ", and this graph does not have that; import it with that ",
       "column, and if need be name its kind with --column-kinds");
}

void Items::Read(const FeatureRead& read) const {
  if (scope == Scope::kNode) {
    graph.ReadNodeFeatures(nodes, {read}, times);
  } else {
    graph.ReadEdgeFeatures(edges, {read}, times);
  }
}

double Items::AgeOf(Time moment, int64_t row) const {
  if (moment == kAlways) return std::numeric_limits<double>::quiet_NaN();
  const Time now = times.empty() || times[row] == kEndOfTime ? latest : times[row];
  return static_cast<double>(now) - static_cast<double>(moment);
}

Array<int64_t> SpreadPositions(int64_t size, int64_t most) {
  Array<int64_t> positions(std::min(size, most));
  const int64_t count = std::ssize(positions);
  for (int64_t i = 0; i < count; ++i) positions[i] = size / count * i + size % count * i / count;
  return positions;
}

std::string TypeName(const GraphInfo& info, Scope scope, TypeId type) {
  const std::vector<std::string>& names =
      scope == Scope::kNode ? info.node_type_names : info.edge_type_names;
  return type < std::ssize(names) ? names[type] : std::to_string(type);
}

}  // namespace gannet::internal
