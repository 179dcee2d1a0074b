#pragma once

#include <string>
#include <vector>

#include "gannet/task.h"

namespace gannet::internal {

// The values of --split-by.
inline std::vector<std::string> SplitRuleNames() { return {"random", "time"}; }

// The graph with its labelled nodes divided anew into "train", "val" and "test". Without a rule it
// keeps its own splits.
//
//   random  60, 20 and 20 in a hundred, by a hash of each node's id or name. So a node is in the
//           same split for any seed and in any graph.
//   time    The earliest 70 in a hundred, the next 15 and the latest 15. Nodes of one time stay
//           together, and a node without a time is in no split.
Graph SplitBy(const std::string& rule, const Graph& graph, const Task& task);

// Where the rule `time` divides some times.
struct TimeCuts {
  // `things` is what has the times, for a message.
  TimeCuts(std::vector<Time> times, const char* things);
  const char* SplitOf(Time time) const;

  Time last_train;
  Time last_val;
};

}  // namespace gannet::internal
