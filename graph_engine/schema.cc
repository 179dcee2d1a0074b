#include "graph_engine/schema.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>
#include <set>
#include <string>

#include "base/fail.h"
#include "base/quoted.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

void CheckColumns(const FeatureInfo& feature) {
  if (feature.columns.empty()) return;
  int64_t left = feature.width;
  for (const ColumnInfo& column : feature.columns) {
    left = column.width >= 1 && column.width <= left ? left - column.width : -1;
  }
  Require(left == 0, "the columns of feature ", Quoted(feature.name), " must be ", feature.width,
          " wide together");
}

void CheckMissingAndTypes(const FeatureInfo& feature) {
  const bool floats = feature.kind != FeatureKind::kString && feature.dtype >= DType::kFloat16;
  Require(!feature.missing || floats, "feature ", Quoted(feature.name),
          " has missing numbers, so it must hold floats");
  Require(!HoldsTimes(feature) || (feature.kind == FeatureKind::kDense && feature.width == 1 &&
                                   feature.dtype == DType::kInt64),
          "feature ", Quoted(feature.name), " is a time, so it must be one dense int64");
  TypeId previous = -1;
  for (const TypeId type : feature.types) {
    RequireInRange("the next type of a feature", type, previous + 1, kMaxTypeId);
    previous = type;
  }
}

void CheckFeature(const FeatureInfo& feature) {
  const std::string what = Text("the width of feature \"", feature.name, "\"");
  if (feature.kind == FeatureKind::kDense) {
    RequireInRange(what.c_str(), feature.width, 1, kMaxValueBytes / SizeOf(feature.dtype));
  } else if (feature.kind == FeatureKind::kSparse) {
    RequireInRange(what.c_str(), feature.width, 1, INT64_MAX);
  }
  CheckColumns(feature);
  CheckMissingAndTypes(feature);
  const int64_t scaled = feature.scaling == "column" ? feature.width : 0;
  Require(
      std::ssize(feature.column_offsets) == scaled && std::ssize(feature.column_factors) == scaled,
      "feature \"", feature.name, "\" needs ", scaled, " column offsets and factors");
  if (feature.classes.empty()) return;
  Require(feature.kind == FeatureKind::kDense && feature.dtype <= DType::kInt64 &&
              (feature.width == 1 || feature.width == std::ssize(feature.classes)),
          "feature \"", feature.name,
          "\" has classes, so it must be one dense signed integer, or one for each class");
}

// Such as "; age (number), colour (vector of 3)", or ", category" if the feature is its one column.
std::string DescribeColumns(const FeatureInfo& feature) {
  constexpr size_t kMostListed = 12;
  const std::vector<ColumnInfo>& columns = feature.columns;
  if (columns.size() == 1 && feature.name.ends_with(columns[0].name)) {
    return Text(", ", kColumnKindNames[columns[0].kind]);
  }
  std::vector<std::string> listed;
  for (const ColumnInfo& column : std::span(columns).first(std::min(columns.size(), kMostListed))) {
    listed.push_back(Text(Printable(column.name), " (", kColumnKindNames[column.kind],
                          column.width > 1 ? Text(" of ", column.width) : "", ")"));
  }
  if (columns.size() > kMostListed) listed.push_back(Text(columns.size() - kMostListed, " more"));
  return "; " + Join(listed);
}

}  // namespace

std::optional<NodeId> IdSpeltBy(std::string_view name) {
  NodeId id = 0;
  std::from_chars(name.data(), name.data() + name.size(), id);
  if (std::to_string(id) != name) return std::nullopt;
  return id;
}

void CheckSchema(const std::vector<FeatureInfo>& features) {
  RequireInRange("the number of features", std::ssize(features), 0, kMaxFeatures);
  std::set<std::string> names;
  for (const FeatureInfo& feature : features) {
    Require(!feature.name.empty(), "every feature needs a name");
    Require(names.insert(feature.name).second, "two features are named \"", feature.name, "\"");
    CheckFeature(feature);
  }
}

const std::vector<FeatureInfo>& FeaturesOf(const GraphInfo& info, Scope scope) {
  return scope == Scope::kNode ? info.node_features : info.edge_features;
}

const FeatureInfo& NameFeature() {
  static const FeatureInfo kName{.name = "name", .kind = FeatureKind::kString};
  return kName;
}

bool IsForType(const FeatureInfo& feature, TypeId type) {
  return feature.types.empty() || std::ranges::binary_search(feature.types, type);
}

bool HoldsTimes(const FeatureInfo& feature) {
  return feature.columns.size() == 1 && feature.columns[0].kind == ColumnKind::kTime;
}

std::string DescribeFeature(const FeatureInfo& feature) {
  std::string text = Text(Printable(feature.name), ": ", kFeatureKindNames[feature.kind]);
  if (feature.kind != FeatureKind::kString)
    text += Text(", ", feature.width, " x ", kDTypeNames[feature.dtype]);
  if (feature.temporal) text += ", temporal";
  if (!feature.scaling.empty()) text += Text(", scaling: ", Printable(feature.scaling));
  if (!feature.classes.empty()) text += Text(", ", feature.classes.size(), " classes");
  if (feature.missing) text += ", with missing values";
  if (!feature.columns.empty()) text += DescribeColumns(feature);
  if (feature.withheld) text += ", not an input";
  return text;
}

int FindFeature(const GraphInfo& info, Scope scope, const FeatureKey& key) {
  const std::vector<FeatureInfo>& features = FeaturesOf(info, scope);
  const std::string* name = std::get_if<std::string>(&key);
  for (int i = 0; i < std::ssize(features); ++i) {
    if (name != nullptr ? *name == features[i].name : std::get<int>(key) == i) return i;
  }
  std::vector<std::string> names;
  names.reserve(features.size());
  for (const FeatureInfo& feature : features) names.push_back(feature.name);
  Fail(ErrorCode::kNotFound, "the graph has no ", kScopeNames[scope], " feature ",
       name != nullptr ? Text('"', *name, '"') : Text("number ", std::get<int>(key)), "; it has ",
       names.empty() ? "none" : Join(names));
}

const FeatureInfo& FeatureAt(const GraphInfo& info, Scope scope, int number) {
  static const FeatureInfo kType{.name = "type", .dtype = DType::kUInt16};
  static const FeatureInfo kWeight{.name = "weight", .dtype = DType::kFloat32};
  static const FeatureInfo kDigest{.name = "digest", .dtype = DType::kUInt64, .width = 2};
  if (number == kDigestFeature && scope == Scope::kNode) return kDigest;
  if (number == kTypeFeature) return kType;
  if (number == kWeightFeature) return kWeight;
  if (number == kNameFeature && scope == Scope::kNode && info.named) return NameFeature();
  const std::vector<FeatureInfo>& features = FeaturesOf(info, scope);
  const bool known = number >= 0 && number < std::ssize(features);
  return features[known ? number : FindFeature(info, scope, number)];
}

int64_t ValueBytes(const FeatureInfo& feature) {
  return feature.kind == FeatureKind::kString ? 1 : SizeOf(feature.dtype);
}

int64_t IndexBytes(const FeatureInfo& feature) {
  if (feature.kind != FeatureKind::kSparse) return 0;
  return feature.width - 1 <= UINT32_MAX ? 4 : 8;
}

Array<std::byte> MissingRow(const FeatureInfo& feature) {
  // All bits set is -1 in every signed integer type.
  const std::byte fill = feature.classes.empty() ? std::byte{0} : std::byte{0xff};
  Array<std::byte> row(feature.width * ValueBytes(feature), fill);
  if (HoldsTimes(feature)) std::memcpy(row.data(), &kAlways, sizeof(kAlways));
  if (feature.missing) {
    const std::vector gaps(feature.width, std::numeric_limits<float>::quiet_NaN());
    const Converter convert = ConverterFor(DType::kFloat32, feature.dtype);
    convert(reinterpret_cast<const std::byte*>(gaps.data()), row.data(), feature.width);
  }
  return row;
}

}  // namespace gannet::internal
