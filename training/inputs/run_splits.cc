#include "training/inputs/run_splits.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "base/random.h"
#include "encoders/columns.h"
#include "encoders/model_edges.h"
#include "graph_engine/query/engine.h"
#include "training/tasks/labelled_nodes.h"

namespace gannet::internal {
namespace {

SplitLists SplitAtRandom(const Graph& graph, const Task& task) {
  SplitLists splits;
  ReadLabelled(graph, task, std::string(kAllNodes), [&](const Array<NodeId>& nodes, const auto&) {
    const Array<uint64_t> keys = NodeKeys(graph, nodes);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const double draw = Stream({}, Purpose::kShuffle).Fork(keys[i]).Uniform(0);
      const char* held_out = draw < 0.8 ? "val" : "test";
      splits[draw < 0.6 ? "train" : held_out].push_back(nodes[i]);
    }
    return true;
  });
  return splits;
}

// The distinct time, from number `first` to `last`, up to which most nearly that share lies.
size_t NearestCut(const std::vector<size_t>& up_to, double share, size_t first, size_t last) {
  const double aim = share * static_cast<double>(up_to.back());
  const auto miss = [&](size_t count) { return std::abs(static_cast<double>(count) - aim); };
  const std::span candidates = std::span(up_to).subspan(first, last - first + 1);
  return first + (std::ranges::min_element(candidates, {}, miss) - candidates.begin());
}

SplitLists SplitByTime(const Graph& graph, const Task& task) {
  if (!HasNodeTimes(graph.info())) {
    Fail(ErrorCode::kFailedPrecondition, "--split-by time needs nodes with times; import the ",
         "graph with --time-column naming a column of the node table");
  }
  std::vector<std::pair<Time, NodeId>> timed;
  ReadLabelled(graph, task, std::string(kAllNodes), [&](const Array<NodeId>& nodes, const auto&) {
    const Array<Time> times = NodeTimes(graph, nodes);
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (times[i] != kAlways) timed.emplace_back(times[i], nodes[i]);
    }
    return true;
  });
  std::vector<Time> times;
  std::ranges::copy(std::views::keys(timed), std::back_inserter(times));
  const TimeCuts cuts(std::move(times), "labelled nodes");
  SplitLists splits;
  for (const auto& [time, node] : timed) splits[cuts.SplitOf(time)].push_back(node);
  return splits;
}

}  // namespace

TimeCuts::TimeCuts(std::vector<Time> times, const char* things) {
  std::ranges::sort(times);
  std::vector<size_t> up_to;  // For each distinct time, how many are not later.
  for (size_t i = 1; i <= times.size(); ++i) {
    if (i == times.size() || times[i] != times[i - 1]) up_to.push_back(i);
  }
  if (up_to.size() < 3) {
    Fail(ErrorCode::kFailedPrecondition, "a split by time needs ", things, " of 3 or more ",
         "different times, and there are ", up_to.size(), "; use --split-by random");
  }
  const size_t train = NearestCut(up_to, 0.7, 0, up_to.size() - 3);
  last_train = times[up_to[train] - 1];
  last_val = times[up_to[NearestCut(up_to, 0.85, train + 1, up_to.size() - 2)] - 1];
}

const char* TimeCuts::SplitOf(Time time) const {
  if (time <= last_train) return "train";
  return time <= last_val ? "val" : "test";
}

Graph SplitBy(const std::string& rule, const Graph& graph, const Task& task) {
  if (rule.empty()) return graph;
  Require(std::ranges::count(SplitRuleNames(), rule) > 0, "nodes can be split by ",
          Join(SplitRuleNames(), " or "), ", not by ", rule);
  SplitLists splits = rule == "time" ? SplitByTime(graph, task) : SplitAtRandom(graph, task);
  return Engine::Handle(std::make_shared<Engine>(Engine::Of(graph), std::move(splits)));
}

}  // namespace gannet::internal
