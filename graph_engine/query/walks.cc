#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "base/random.h"
#include "graph_engine/query/edges.h"
#include "graph_engine/shard/request_checks.h"
#include "graph_engine/weighted_choice.h"

namespace gannet {
namespace {

using internal::Stream;

// Walks that advance together. A biased step holds two whole rows for each.
constexpr size_t kBiasedWalksAtOnce = 1024;
constexpr size_t kPlainWalksAtOnce = 65536;

class Walker {
 public:
  Walker(const internal::Engine& engine, const WalkOptions& options)
      : engine_(engine),
        options_(options),
        stream_(options.key, internal::Purpose::kWalk),
        request_(internal::RequestFor(engine.info(), options.filter)) {
    request_.columns.weights = biased();
    if (biased()) return;
    request_.strategy = Strategy::kWeightedWithReplacement;
    request_.fanout = 1;
  }

  bool biased() const { return options_.p != 1 || options_.q != 1; }

  // Appends walks number `first` to `first + count - 1`.
  void Run(std::span<const NodeId> starts, size_t first, size_t count, Walks& walks) {
    std::vector<Walk> all(count);
    std::vector<Walk*> going(count);
    for (size_t i = 0; i < count; ++i) going[i] = &(all[i] = {first + i, {starts[first + i]}});
    for (int64_t step = 0; step < options_.length && !going.empty(); ++step) Step(step, going);
    for (const Walk& walk : all) {
      walks.nodes.insert(walks.nodes.end(), walk.path.begin(), walk.path.end());
      walks.offsets.push_back(std::ssize(walks.nodes));
    }
  }

 private:
  struct Walk {
    uint64_t number;
    std::vector<NodeId> path;
    std::vector<NodeId> behind;  // The sorted neighbours of the node before the last.
  };

  void Step(int64_t step, std::vector<Walk*>& going) {
    Array<NodeId> nodes;
    Array<Time> times;
    Array<uint64_t> numbers;
    for (const Walk* walk : going) {
      nodes.push_back(walk->path.back());
      numbers.push_back(walk->number);
      if (!options_.filter.times.empty()) times.push_back(options_.filter.times[walk->number]);
    }
    request_.stream = stream_.Fork(step).state();
    const NeighborRows rows = QueryEdges(engine_, request_, {nodes, times, numbers});
    for (int64_t i = 0; i < rows.rows(); ++i) {
      if (rows.Row(i).empty()) continue;
      const std::optional<NodeId> next = biased() ? Choose(*going[i], rows, i) : rows.Row(i)[0];
      if (next) going[i]->path.push_back(*next);
    }
    std::erase_if(going, [&](const Walk* walk) { return std::ssize(walk->path) < step + 2; });
  }

  std::optional<NodeId> Choose(Walk& walk, const NeighborRows& rows, int64_t row) {
    const std::span<const NodeId> targets = rows.Row(row);
    sums_.clear();
    double total = 0;
    for (int64_t i = 0; i < std::ssize(targets); ++i) {
      sums_.push_back(total += rows.weights[rows.offsets[row] + i] / Divisor(walk, targets[i]));
    }
    if (!(total > 0)) return std::nullopt;
    walk.behind.assign(targets.begin(), targets.end());
    if (!std::ranges::is_sorted(walk.behind)) std::ranges::sort(walk.behind);
    const double mass = Stream(request_.stream).Fork(walk.number).Uniform(0) * total;
    return targets[internal::IndexAtMass(sums_, 0, sums_.size(), mass)];
  }

  double Divisor(const Walk& walk, NodeId target) const {
    if (walk.path.size() == 1) return 1;
    if (target == walk.path.end()[-2]) return options_.p;
    return std::ranges::binary_search(walk.behind, target) ? 1 : options_.q;
  }

  const internal::Engine& engine_;
  const WalkOptions& options_;
  Stream stream_;
  internal::EdgeRequest request_;
  std::vector<double> sums_;
};

}  // namespace

Walks Graph::RandomWalks(std::span<const NodeId> starts, const WalkOptions& options) const {
  internal::RequireInRange("a walk's length", options.length, 1, kMaxFanout);
  internal::Require(std::isnormal(options.p) && std::isnormal(options.q) &&
                        std::min(options.p, options.q) >= 1e-100,
                    "p and q must be positive and finite, got ", options.p, " and ", options.q);
  internal::CheckPerRow("times", options.filter.times.size(), starts.size());
  Walker walker(*engine_, options);
  const size_t at_once = walker.biased() ? kBiasedWalksAtOnce : kPlainWalksAtOnce;
  Walks walks{.offsets = {0}};
  for (size_t first = 0; first < starts.size(); first += at_once) {
    walker.Run(starts, first, std::min(at_once, starts.size() - first), walks);
  }
  return walks;
}

}  // namespace gannet
