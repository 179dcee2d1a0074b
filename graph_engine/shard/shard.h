#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "base/prefetch.h"
#include "gannet/array.h"
#include "gannet/sampling.h"
#include "graph_engine/schema.h"

// What one shard can be asked. All routing and merging happens above this interface, so a query is
// written once for files and for servers. protocol/gannet/v1/graph.proto mirrors these structs.
namespace gannet::internal {

struct EdgeRequest {
  Array<NodeId> nodes;
  Array<Time> times;         // Empty, or one for each node.
  Array<uint64_t> forks;     // Likewise: a further part of the row's random key.
  Array<TypeId> types;       // Strictly ascending. Empty: every type.
  Array<NodePair> excluded;  // Ascending.
  Strategy strategy = Strategy::kUniform;
  int64_t fanout = kAllNeighbors;
  uint64_t stream = 0;
  EdgeColumns columns;
  bool degrees_only = false;  // The reply has only offsets, of whole rows.
  // A window on the reply, so that a message stays small: leave out `skip` entries of the first
  // row, and stop after `limit` entries.
  int64_t skip = 0;
  int64_t limit = std::numeric_limits<int64_t>::max();
};

struct EdgeReply {
  NeighborRows rows;        // For a prefix of the nodes, where the limit was reached.
  bool unfinished = false;  // The last row goes on.
};

// Calls visit(a.column, b.column, asked for) for each column that has an entry an edge.
template <class A, class B, class Visitor>
void ForEachColumn(A& a, B& b, const EdgeColumns& columns, const Visitor& visit) {
  visit(a.targets, b.targets, true);
  visit(a.weights, b.weights, columns.weights);
  visit(a.types, b.types, columns.types);
  visit(a.created, b.created, columns.times);
  visit(a.removed, b.removed, columns.times);
  visit(a.positions, b.positions, columns.positions);
}

// Room is made ahead for no more edges a row, since a large fanout says little about the degrees.
inline constexpr int64_t kLikelyFanout = 32;

struct FeatureRequest {
  Scope scope = Scope::kNode;
  Array<NodeId> nodes;
  Array<int64_t> positions;  // For edges: one for each node.
  Array<Time> times;         // Empty, or one for each node.
  Array<int32_t> features;
};

// One row of one feature in its stored form, which may not be aligned. A dense row is always whole.
struct ValueView {
  const std::byte* values;
  const std::byte* indices;
  int64_t count;

  std::string_view Text() const {
    return {reinterpret_cast<const char*>(values), static_cast<size_t>(count)};
  }

  uint64_t Index(int64_t entry, int64_t index_bytes) const {
    uint64_t index = 0;
    if (index_bytes == 4) {
      std::memcpy(&index, indices + entry * 4, 4);
    } else {
      std::memcpy(&index, indices + entry * 8, 8);
    }
    return index;
  }

  void Prefetch(int64_t value_bytes) const { PrefetchRow(values, count * value_bytes); }
};

// Rows are not copied: they point into a mapped file, or into messages that `owners` keep alive.
struct FeatureReply {
  std::vector<Array<ValueView>> features;
  std::vector<std::shared_ptr<const void>> owners;
};

struct ListRequest {
  int32_t listing = 0;
  Array<int64_t> entries;  // In this shard's stripe.
};

struct ListReply {
  Array<NodeId> nodes;
};

// Picks among a shard's nodes or edges of a type: by rank, or else by running weight.
struct PickRequest {
  Scope scope = Scope::kNode;
  Array<TypeId> types;
  Array<int64_t> ranks;
  Array<double> masses;
};

struct PickReply {
  Array<NodeId> nodes;
  Array<int64_t> positions;  // For edges, like `targets`.
  Array<NodeId> targets;
};

struct LookupRequest {
  Array<int64_t> lengths;
  Array<char> names;  // One after another.
};

struct LookupReply {
  Array<NodeId> nodes;  // -1 for a name that this shard lacks: a named node's id is a rank.
};

// Thread-safe. A request is checked, never trusted.
class Shard {
 public:
  virtual ~Shard() = default;

  virtual EdgeReply Edges(const EdgeRequest& request) const = 0;
  virtual FeatureReply Features(const FeatureRequest& request) const = 0;
  virtual ListReply List(const ListRequest& request) const = 0;
  virtual PickReply Pick(const PickRequest& request) const = 0;
  virtual LookupReply Lookup(const LookupRequest& request) const = 0;

  // Throws kDataLoss if the replies so far, or the rows that they point to, may be of other bytes
  // than those that were opened.
  virtual void CheckUnchanged() const {}
};

// Runs `read`, which uses up its replies. A change of the shard's file is the error that is thrown,
// whatever `read` made of the new bytes.
template <class Read>
void ReadUnchanged(const Shard& shard, const Read& read) {
  try {
    read();
  } catch (const std::exception&) {
    shard.CheckUnchanged();
    throw;
  }
  shard.CheckUnchanged();
}

}  // namespace gannet::internal
