#include "encoders/columns.h"

#include <algorithm>

#include "graph_engine/schema.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {

const FeatureInfo* FeatureNamed(const std::vector<FeatureInfo>& features, std::string_view name) {
  const auto found = std::ranges::find(features, name, &FeatureInfo::name);
  return found == features.end() ? nullptr : &*found;
}

std::string ColumnName(const FeatureInfo& feature, const ColumnInfo& column) {
  const size_t colon = feature.types.empty() ? std::string::npos : feature.name.find(':');
  return colon == std::string::npos ? column.name : feature.name.substr(0, colon + 1) + column.name;
}

std::vector<std::string> NamesOfNumbers(const FeatureInfo& feature) {
  constexpr int64_t kMostNamed = 1 << 20;
  if (feature.scaling == "structural") return {"position in the graph"};
  if (feature.width > kMostNamed || (feature.width == 1 && feature.columns.empty()))
    return {feature.name};
  std::vector<std::string> names;
  for (const ColumnInfo& column : feature.columns) {
    names.insert(names.end(), column.width, ColumnName(feature, column));
  }
  while (std::ssize(names) < feature.width)
    names.push_back(Text(feature.name, "[", names.size(), "]"));
  return names;
}

bool IsCalled(const FeatureInfo& feature, const ColumnInfo& column, const std::string& name) {
  return name == column.name || name == ColumnName(feature, column);
}

std::optional<FeatureInfo> WithColumns(const FeatureInfo& feature,
                                       const std::function<bool(const ColumnInfo&)>& keep) {
  FeatureInfo kept = feature;
  kept.width = 0;
  kept.columns.clear();
  kept.column_offsets.clear();
  kept.column_factors.clear();
  int64_t next = 0;
  for (const ColumnInfo& column : feature.columns) {
    const int64_t first = next;
    next += column.width;
    if (!keep(column)) continue;
    kept.columns.push_back(column);
    kept.width += column.width;
    for (int64_t i = first; i < std::min(next, std::ssize(feature.column_offsets)); ++i) {
      kept.column_offsets.push_back(feature.column_offsets[i]);
      kept.column_factors.push_back(feature.column_factors[i]);
    }
  }
  if (kept.columns.empty()) return std::nullopt;
  return kept;
}

std::vector<std::string> MembersOf(std::string_view set) {
  std::vector<std::string> members(1);
  for (size_t i = 0; i < set.size(); ++i) {
    if (set[i] == '|') {
      members.emplace_back();
      continue;
    }
    if (set[i] == '\\' && i + 1 < set.size()) ++i;
    members.back() += set[i];
  }
  std::erase(members, "");
  return members;
}

Array<uint64_t> NodeKeys(const Graph& graph, std::span<const NodeId> nodes) {
  Array<uint64_t> keys(nodes.begin(), nodes.end());
  if (!graph.info().named) return keys;
  std::ranges::transform(graph.Names(nodes), keys.begin(), [](const std::string& name) {
    const std::optional<NodeId> id = IdSpeltBy(name);
    return id ? static_cast<uint64_t>(*id) : Checksum(name);
  });
  return keys;
}

}  // namespace gannet::internal
