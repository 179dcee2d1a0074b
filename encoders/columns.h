#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gannet/graph.h"

// A user's columns, within the features that store them.
namespace gannet::internal {

// What stands in the place of a column's name for a node's own embedding.
inline constexpr const char* kIdentityColumn = "identity";

// Null if there is none.
const FeatureInfo* FeatureNamed(const std::vector<FeatureInfo>& features, std::string_view name);

// With its table's prefix, if the graph has several: "user:age".
std::string ColumnName(const FeatureInfo& feature, const ColumnInfo& column);

// For each number in a row of the feature, its column's name, or else one like "features[3]".
// Structural features, and those of over a million numbers, have one name for all.
std::vector<std::string> NamesOfNumbers(const FeatureInfo& feature);

// Whether `name` is the column's, with or without that prefix.
bool IsCalled(const FeatureInfo& feature, const ColumnInfo& column, const std::string& name);

// The feature as it would be with only some of its columns. Nothing if none is left.
std::optional<FeatureInfo> WithColumns(const FeatureInfo& feature,
                                       const std::function<bool(const ColumnInfo&)>& keep);

// The members of a value of the kind kSet.
std::vector<std::string> MembersOf(std::string_view set);

// A number for each node that is the same in every graph with a node of that id or name.
Array<uint64_t> NodeKeys(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace gannet::internal
