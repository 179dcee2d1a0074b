#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gannet/graph.h"
#include "graph_engine/schema.h"

namespace gannet::internal {

// Some nodes or some edges of a graph: the rows that encoders read.
struct Items {
  Graph graph;
  Scope scope = Scope::kNode;
  Array<NodeId> nodes;  // One of these two is empty.
  Array<EdgeId> edges;
  Array<TypeId> types;
  Array<Time> times;  // Empty, or the time as of which each is seen.
  Time latest = 0;    // What ages count from for a row that is seen at the end of time.
  // Numbers that are no column, such as degrees, by name. Each has a value for every row.
  std::map<std::string, std::vector<double>> measures;

  int64_t size() const { return std::ssize(types); }
  Items At(const Array<int64_t>& places) const;
  // The places of the rows that may have the feature.
  Array<int64_t> PlacesWith(const FeatureInfo& feature) const;
  // At most so many rows, spread evenly.
  Items Thinned(int64_t most) const;

  // This graph's feature of the same name. Throws kFailedPrecondition unless there is one, and it
  // holds the same kind of values.
  const FeatureInfo& Counterpart(const FeatureInfo& fitted) const;
  void Read(const FeatureRead& read) const;
  // How long before the row's time `moment` was. NaN for kAlways.
  double AgeOf(Time moment, int64_t row) const;
};

// The measure that every node has: the logarithm of 1 plus the number of its edges.
inline constexpr const char* kDegreeMeasure = "degree";

// The time of a seed that has none, at which it sees every edge that was never removed.
inline constexpr Time kEndOfTime = kNever - 1;

// Positions from 0 to `size`: all, or `most` that are spread evenly.
Array<int64_t> SpreadPositions(int64_t size, int64_t most);

// The name of a node or edge type, or else its number.
std::string TypeName(const GraphInfo& info, Scope scope, TypeId type);

}  // namespace gannet::internal
