#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gannet/error.h"
#include "gannet/graph_info.h"
#include "gannet/types.h"

namespace gannet {

// One value of one feature. It borrows its numbers until AddNode or AddEdge returns, and they are
// converted to the feature's dtype.
struct FeatureValue {
  int feature = 0;  // The position in BuildOptions' list.
  DType dtype = DType::kFloat32;
  std::span<const std::byte> bytes;  // A short row is filled with zeros.
  std::span<const int64_t> indices;  // If given, the column of each number, in any order.
  Time created = kAlways;            // A temporal feature may have several values.
  Time removed = kNever;

  template <std::ranges::contiguous_range Range>
  static FeatureValue Numbers(int feature, const Range& numbers,
                              std::span<const int64_t> indices = {}) {
    return {feature, DTypeOf<std::ranges::range_value_t<Range>>(),
            std::as_bytes(std::span(numbers)), indices};
  }
  static FeatureValue String(int feature, std::string_view text) {
    return {feature, DType::kUInt8, std::as_bytes(std::span(text)), {}};
  }
  // The same value, visible from one time until another.
  FeatureValue During(Time from, Time until = kNever) const {
    return {feature, dtype, bytes, indices, from, until};
  }
};

struct NewNode {
  NodeId id = 0;
  TypeId type = 0;
  float weight = 1;
  std::span<const FeatureValue> features;
};

struct NewEdge {
  NodeId source = 0;
  NodeId target = 0;
  TypeId type = 0;
  float weight = 1;
  Time created = kAlways;
  Time removed = kNever;
  std::span<const FeatureValue> features;
};

inline constexpr int kMaxShards = 4096;

// What to do about a node that an edge or a split names, but that was not added.
enum class MissingNodes : uint8_t { kError, kDrop, kCreate };

// What to do with edges that are equal in ends, type and times.
enum class Merge : uint8_t {
  kNone,
  kFirst,  // Keep the one that was added first.
  kSum,    // Add up their weights and features.
};

struct EdgeRules {
  bool reverse = false;
  // Adds each edge's reverse, and merges. Without `merge`, the merged edges must be identical.
  bool undirected = false;
  bool drop_self_loops = false;
  Merge merge = Merge::kNone;
  MissingNodes missing_nodes = MissingNodes::kError;

  bool operator==(const EdgeRules&) const = default;
};

struct BuildOptions {
  int shards = 1;
  std::vector<FeatureInfo> node_features;
  std::vector<FeatureInfo> edge_features;
  bool force = false;  // Replace a stored graph. Anything else in the way is still an error.
  EdgeRules rules;
  // In bytes, roughly. What does not fit goes to temporary files beside the graph's folder.
  int64_t memory = int64_t{2} << 30;
  std::vector<std::string> node_type_names;  // By TypeId; optional.
  std::vector<std::string> edge_type_names;
  std::vector<EdgeEnds> edge_type_ends;  // By TypeId; optional, and for node types with names.
};

namespace internal {
class GraphCopier;
}  // namespace internal

// Writes a stored graph of any size. Nodes, edges and splits may come in any order, and the files
// are the same. A call that throws kInvalidArgument adds nothing. For one thread at a time.
class GraphBuilder {
 public:
  GraphBuilder(const std::filesystem::path& folder, const BuildOptions& options);
  GraphBuilder(GraphBuilder&& other) noexcept;
  GraphBuilder& operator=(GraphBuilder&& other) noexcept;
  ~GraphBuilder();

  // For a graph whose nodes have names: the id to use in the calls below, which must then take no
  // other. It holds for this builder only. The stored id is the name's rank in byte order.
  NodeId Id(std::string_view name);

  // Weights are finite and not negative; feature values are finite, or NaN where the feature
  // allows `missing` numbers.
  void AddNode(const NewNode& node);
  void AddEdge(const NewEdge& edge);
  void AddToSplit(std::string_view split, std::span<const NodeId> nodes);

  // Checks that each node was added once and that edges and splits name only those, then writes.
  // The folder appears whole or not at all. The builder cannot be used afterwards.
  void Finish();

 private:
  friend class internal::GraphCopier;
  struct State;
  // For a copy: whether the edges that it is given were already turned round, if that is known,
  // and the original's record of its import.
  void SetOrigin(std::optional<bool> reversed, std::string import_record);
  template <class Action, class Subject>
  auto Guarded(const Action& action, const Subject& subject);

  std::unique_ptr<State> state_;
};

}  // namespace gannet
