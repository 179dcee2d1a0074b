#include "cli/gannet/query_columns.h"

#include <algorithm>
#include <optional>

#include "base/fail.h"
#include "base/quoted.h"
#include "graph_engine/query/type_names.h"

namespace gannet::cli {
namespace {

using internal::Scope;

FeatureSlice WholeFeature(const FeatureInfo& feature) {
  return {&feature, 0, feature.width, feature.columns};
}

// Whether `full` is TYPE:NAME, for one of the feature's types.
bool IsTypeAndName(const std::string& full, const std::string& name, const FeatureInfo& feature,
                   const std::vector<std::string>& type_names) {
  return std::ranges::any_of(feature.types, [&](TypeId type) {
    return type < std::ssize(type_names) && full == type_names[type] + ':' + name;
  });
}

FeatureChoice ChooseColumn(const GraphInfo& info, Scope scope, const std::string& word) {
  const std::vector<std::string>& type_names = internal::TypeNamesOf(info, scope);
  FeatureChoice choice;
  for (const FeatureInfo& feature : FeaturesOf(info, scope)) {
    if (IsTypeAndName(feature.name, word, feature, type_names)) {
      choice.slices.push_back(WholeFeature(feature));
      choice.by_type = true;
      continue;
    }
    if (feature.columns.empty()) continue;
    for (const FeatureSlice& slice : SlicesOfColumns(feature)) {
      const std::string& name = slice.columns[0].name;
      if (IsTypeAndName(word, name, feature, type_names)) return {{slice}};
      if (name != word) continue;
      choice.slices.push_back(slice);
      if (!feature.types.empty()) choice.by_type = true;
    }
  }
  return choice;
}

[[noreturn]] void FailForUnknownFeature(const GraphInfo& info, Scope scope,
                                        const std::string& word) {
  std::vector<std::string> features;
  std::vector<std::string> columns;
  for (const FeatureInfo& feature : FeaturesOf(info, scope)) {
    features.push_back(internal::Printable(feature.name));
    for (const ColumnInfo& column : feature.columns) columns.push_back(column.name);
  }
  internal::Fail(ErrorCode::kNotFound, "the graph has no ", internal::kScopeNames[scope],
                 " feature ", internal::Quoted(word), "; it has ",
                 features.empty() ? "none" : internal::Join(features),
                 columns.empty() ? "" : ", with the columns ",
                 internal::Printable(internal::Join(columns), 400));
}

}  // namespace

const FeatureSlice* FeatureChoice::For(TypeId type) const {
  for (const FeatureSlice& slice : slices) {
    if (slice.IsFor(type)) return &slice;
  }
  return nullptr;
}

FeatureChoice ChooseFeature(const GraphInfo& info, Scope scope, const std::string& word) {
  const std::vector<FeatureInfo>& features = FeaturesOf(info, scope);
  const auto named = std::ranges::find(features, word, &FeatureInfo::name);
  if (named != features.end()) return {{WholeFeature(*named)}};
  const std::optional<int64_t> number = internal::IdSpeltBy(word);
  if (number && *number >= 0 && *number < std::ssize(features)) {
    return {{WholeFeature(features[*number])}};
  }
  FeatureChoice choice = ChooseColumn(info, scope, word);
  if (choice.slices.empty()) FailForUnknownFeature(info, scope, word);
  return choice;
}

std::vector<FeatureSlice> SlicesOfColumns(const FeatureInfo& feature) {
  if (feature.columns.empty()) return {WholeFeature(feature)};
  std::vector<FeatureSlice> slices;
  int64_t first = 0;
  for (const ColumnInfo& column : feature.columns) {
    slices.push_back({&feature, first, column.width, {&column, 1}});
    first += column.width;
  }
  return slices;
}

}  // namespace gannet::cli
