#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Why a model answered as it did. docs/explain.md gives the method.
//
// An effect is how much higher the score is for the actual values than for those of other nodes of
// the graph. It is in the score's unit, and the effects of all columns add up to about
// `score - typical`.
namespace gannet {

struct ColumnEffect {
  std::string column;
  bool of_edges = false;  // Otherwise it is a column of the nodes.
  double own = 0;         // Of its value at the node, at the link's two ends, or on the link.
  double neighbors = 0;   // Of its values at other nodes, or on the edges around.
  std::string value;      // The node's own, as text. Empty if it has none.

  double effect() const { return own + neighbors; }
};

struct NeighborEffect {
  std::string node;
  int64_t hops = 1;
  std::string via;  // The node before it on a shortest path.
  double effect = 0;
  std::string column;  // That most of the effect comes from.
};

struct Explanation {
  std::vector<std::string> nodes;  // One, or a link's source and target.
  std::string answer;              // A class, or else "value" or "score".
  double score = 0;                // For a class, its log odds.
  std::optional<double> probability;
  double typical = 0;  // The mean score when every node and edge has the values of another.
  // Both start with the largest effect, of either sign.
  std::vector<ColumnEffect> columns;
  std::vector<NeighborEffect> neighbors;
};

}  // namespace gannet
