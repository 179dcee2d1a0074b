#include "encoders/column_plans.h"

#include <algorithm>
#include <set>

#include "encoders/columns.h"

namespace gannet::internal {
namespace {

constexpr int64_t kMostWithSteps = 24;
constexpr int64_t kWidestEdgeFeature = 1024;

// Numbers without named columns may be anything, also a copy of the label. They are an input only
// under the name that says so.
bool IsInput(const FeatureInfo& feature) {
  if (feature.withheld || !feature.classes.empty() || feature.name == "label") return false;
  return feature.kind == FeatureKind::kString || !feature.columns.empty() ||
         feature.name == "features" || feature.name.ends_with(":features");
}

std::optional<FeatureInfo> Without(const std::vector<std::string>& names,
                                   const FeatureInfo& feature) {
  if (std::ranges::count(names, feature.name) > 0) return std::nullopt;
  if (feature.columns.empty()) return feature;
  return WithColumns(feature, [&](const ColumnInfo& column) {
    return std::ranges::none_of(
        names, [&](const std::string& name) { return IsCalled(feature, column, name); });
  });
}

// A graph may not say what its strings are. Then they are categories if they mostly repeat.
Encoding EncodingOfStrings(const FeatureInfo& feature, const Items& sample) {
  if (!feature.columns.empty()) {
    const ColumnKind kind = feature.columns[0].kind;
    if (kind == ColumnKind::kCategory) return Encoding::kCategory;
    return kind == ColumnKind::kSet ? Encoding::kSet : Encoding::kWords;
  }
  std::vector<std::string> texts;
  sample.At(sample.PlacesWith(feature)).Read({feature.name, &texts});
  const std::set distinct(texts.begin(), texts.end());
  return 2 * distinct.size() <= texts.size() ? Encoding::kCategory : Encoding::kWords;
}

NumberDetail DetailOf(const FeatureInfo& feature, const Items& sample) {
  if (feature.width > kMostNarrow || feature.scaling == "structural") return NumberDetail::kOne;
  const bool steps = sample.scope == Scope::kNode && feature.width <= kMostWithSteps;
  return steps ? NumberDetail::kSteps : NumberDetail::kBoth;
}

// Returns whether the feature gave an input.
bool AddFeature(const FeatureInfo& feature, const Items& sample, TableEncoder& table) {
  const auto add = [&](Encoding encoding, const std::optional<FeatureInfo>& part) {
    return part && table.Add({encoding, *part}, sample, DetailOf(*part, sample));
  };
  if (feature.kind == FeatureKind::kString) return add(EncodingOfStrings(feature, sample), feature);
  if (HoldsTimes(feature)) {
    return add(sample.times.empty() ? Encoding::kDate : Encoding::kAge, feature);
  }
  if (feature.kind == FeatureKind::kSparse) return add(Encoding::kSparseNumbers, feature);
  if (feature.columns.empty() || feature.width <= kMostNarrow) {
    return add(Encoding::kNumbers, feature);
  }
  // A few plain numbers keep their detail beside a long vector.
  const bool numbers =
      add(Encoding::kNumbers,
          WithColumns(feature, [](const ColumnInfo& column) { return column.width == 1; }));
  const bool vectors =
      add(Encoding::kNumbers,
          WithColumns(feature, [](const ColumnInfo& column) { return column.width > 1; }));
  return numbers || vectors;
}

void AddMeasures(const Items& sample, TableEncoder& table) {
  for (const auto& [name, values] : sample.measures) {
    const bool steps = sample.scope == Scope::kNode && name == kDegreeMeasure;
    table.Add({Encoding::kMeasure, {.name = name}}, sample,
              steps ? NumberDetail::kSteps : NumberDetail::kBoth);
  }
}

}  // namespace

TableEncoder FitNodeTable(const Items& sample, const EncoderOptions& options) {
  const GraphInfo& info = sample.graph.info();
  const bool typed = info.nodes_by_type.size() > 1;
  TableEncoder table;
  std::set<TypeId> featureless;
  for (const auto& [type, count] : info.nodes_by_type) featureless.insert(type);
  for (const FeatureInfo& stored : info.node_features) {
    const std::optional<FeatureInfo> feature = Without(options.leave_out, stored);
    const bool structural = stored.scaling == "structural";
    // Structural features follow from all edges, also from those that are hidden or yet to come.
    const bool some_unseen = !sample.times.empty() || options.for_edges || !options.hidden.empty();
    if (!feature || !IsInput(*feature) || (structural && some_unseen)) continue;
    const bool added = AddFeature(*feature, sample, table);
    if (!added || stored.name == "time" || (structural && typed)) continue;
    std::erase_if(featureless, [&](TypeId type) { return IsForType(stored, type); });
  }
  if (options.for_edges) featureless.clear();
  for (const TypeId type : featureless) {
    if (typed && std::ranges::count(options.types_without_embeddings, type) > 0) continue;
    table.Add({Encoding::kEmbedding, {.name = TypeName(info, Scope::kNode, type)}}, sample, {});
  }
  // Also a single type gets its input if there is no other, so that a model has one.
  AddMeasures(sample, table);
  if (typed || table.width() == 0) table.Add({Encoding::kType, {.name = "type"}}, sample, {});
  return table;
}

TableEncoder FitEdgeTable(const Items& sample, const EncoderOptions& options) {
  TableEncoder table;
  AddMeasures(sample, table);
  if (!options.edge_columns) return table;
  for (const FeatureInfo& feature : sample.graph.info().edge_features) {
    if (!IsInput(feature)) continue;
    Require(feature.width <= kWidestEdgeFeature, "the edge feature ", feature.name, " has ",
            feature.width, " columns, and the limit is ", kWidestEdgeFeature,
            "; leave it out with --no-edge-features");
    AddFeature(feature, sample, table);
  }
  return table;
}

TableEncoder FitLinkTable(const Items& sample, const EncoderOptions& options) {
  TableEncoder table = FitEdgeTable(sample, options);
  if (std::ranges::count(sample.types, sample.types.at(0)) < sample.size()) {
    table.Add({Encoding::kType, {.name = "type"}}, sample, {});
  }
  return table;
}

}  // namespace gannet::internal
