#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/names.h"
#include "base/random.h"
#include "gannet/array.h"
#include "gannet/features.h"
#include "gannet/graph_info.h"

// The rules about features and times that writers, shards and clients share.
namespace gannet::internal {

// Nodes and edges have types, weights and features in the same way; a scope says which is meant.
enum class Scope : uint8_t { kNode, kEdge };

inline constexpr EnumNames<Scope, 2> kScopeNames{{"node", "edge"}};
inline constexpr EnumNames<FeatureKind, 3> kFeatureKindNames{{"dense", "sparse", "string"}};
inline constexpr EnumNames<ColumnKind, 6> kColumnKindNames{
    {"number", "vector", "category", "set", "time", "text"}};

// Names, types and weights are fetched like features, by these numbers.
inline constexpr int kNameFeature = -1;
inline constexpr int kTypeFeature = -2;
inline constexpr int kWeightFeature = -3;
inline constexpr int kDigestFeature = -4;  // A node's NodeDigest, which is computed on request.

// Sums of these over all nodes do not depend on the sharding.
struct NodeDigest {
  uint64_t content = 0;    // A hash of all that is stored of the node and its edges.
  uint64_t asymmetry = 0;  // The sum of AsymmetryOf over its edges, without repeats.
};

// A hash of an edge that cancels out against that of its reverse.
constexpr uint64_t AsymmetryOf(uint64_t source, uint64_t target, TypeId type) {
  const uint64_t salt = static_cast<uint64_t>(type) << 48;
  return Mix(Mix(source ^ salt) + target) - Mix(Mix(target ^ salt) + source);
}

// The integer whose own spelling the name is: "7", but not "007" or "+7". That node is the same
// one in a graph with names and in a graph without.
std::optional<NodeId> IdSpeltBy(std::string_view name);

inline constexpr int64_t kMaxFeatures = 4096;
inline constexpr int64_t kMaxValueBytes = int64_t{64} << 20;  // Of one row of one feature.

constexpr bool IsVisible(Time created, Time removed, Time time) {
  return created <= time && (time < removed || removed == kNever);
}

void CheckSchema(const std::vector<FeatureInfo>& features);

const std::vector<FeatureInfo>& FeaturesOf(const GraphInfo& info, Scope scope);
const FeatureInfo& NameFeature();
// Whether nodes or edges of this type may have the feature.
bool IsForType(const FeatureInfo& feature, TypeId type);
// Whether it is one column of the kind kTime.
bool HoldsTimes(const FeatureInfo& feature);
// Such as "features: dense, 16 x float32".
std::string DescribeFeature(const FeatureInfo& feature);

// Throws kNotFound. FeatureAt also knows the negative numbers.
int FindFeature(const GraphInfo& info, Scope scope, const FeatureKey& key);
const FeatureInfo& FeatureAt(const GraphInfo& info, Scope scope, int number);

// Bytes of each number, or 1 for a string.
int64_t ValueBytes(const FeatureInfo& feature);
// Bytes of each index of a sparse feature; 0 for the other kinds.
int64_t IndexBytes(const FeatureInfo& feature);
// A dense feature's row where no value was given.
Array<std::byte> MissingRow(const FeatureInfo& feature);

}  // namespace gannet::internal
