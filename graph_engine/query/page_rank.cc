// Forward push (Andersen, Chung and Lang, 2006), in rounds: each round costs two queries for all
// seeds together, and a seed's result does not depend on the others.

#include "graph_engine/query/page_rank.h"

#include <absl/container/btree_map.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "graph_engine/query/edges.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet::internal {
namespace {

constexpr size_t kSeedsAtOnce = 64;
// The work for a seed is at most 1 / (alpha * epsilon) edges.
constexpr double kSmallestAlpha = 1e-3;
constexpr double kSmallestAlphaEpsilon = 1e-9;

struct Mass {
  double score = 0;
  double residual = 0;
  int64_t degree = -1;  // Not known yet.
};

// Ordered, so that sums are taken in one order.
using Masses = absl::btree_map<NodeId, Mass>;

// Nodes to ask about, each on behalf of one seed.
struct Question {
  Array<size_t> seeds;
  Array<NodeId> nodes;
  Array<Time> times;
};

class Pusher {
 public:
  Pusher(const Engine& engine, const SampleOptions& options, std::span<const NodeId> seeds,
         std::span<const Time> times)
      : engine_(engine),
        options_(options.page_rank),
        request_(RequestFor(engine.info(), options.filter)),
        seeds_(seeds),
        times_(times),
        masses_(seeds.size()) {
    request_.columns.weights = true;
    for (size_t i = 0; i < seeds.size(); ++i) masses_[i][seeds[i]].residual = 1;
  }

  std::vector<Masses> Run() {
    do {
      LearnDegrees();
    } while (Push());
    return std::move(masses_);
  }

 private:
  template <class Predicate>
  Question Select(const Predicate& wanted) const {
    Question question;
    for (size_t seed = 0; seed < masses_.size(); ++seed) {
      for (const auto& [node, mass] : masses_[seed]) {
        if (!wanted(mass)) continue;
        question.seeds.push_back(seed);
        question.nodes.push_back(node);
        if (!times_.empty()) question.times.push_back(times_[seed]);
      }
    }
    return question;
  }

  NeighborRows Ask(const Question& question, bool degrees_only) {
    request_.degrees_only = degrees_only;
    return QueryEdges(engine_, request_, {question.nodes, question.times});
  }

  void LearnDegrees() {
    const Question question = Select(
        [&](const Mass& mass) { return mass.degree < 0 && mass.residual >= options_.epsilon; });
    const Array<int64_t> offsets = Ask(question, /*degrees_only=*/true).offsets;
    for (size_t i = 0; i < question.nodes.size(); ++i) {
      masses_[question.seeds[i]][question.nodes[i]].degree = offsets[i + 1] - offsets[i];
    }
  }

  // A seed is always pushed once, so that a hub has a result too.
  bool Push() {
    const bool first = std::exchange(first_round_, false);
    const Question question = Select([&](const Mass& mass) {
      const auto degree = static_cast<double>(std::max<int64_t>(mass.degree, 1));
      return first || mass.residual >= options_.epsilon * degree;
    });
    const NeighborRows rows = Ask(question, /*degrees_only=*/false);
    for (int64_t i = 0; i < rows.rows(); ++i) {
      Masses& masses = masses_[question.seeds[i]];
      const double residual = std::exchange(masses[question.nodes[i]].residual, 0);
      masses[question.nodes[i]].score += options_.alpha * residual;
      const double spread = (1 - options_.alpha) * residual;
      const double total = std::accumulate(rows.weights.begin() + rows.offsets[i],
                                           rows.weights.begin() + rows.offsets[i + 1], 0.0);
      if (!(total > 0)) {
        masses[seeds_[question.seeds[i]]].residual += spread;  // A dead end leads back to the seed.
        continue;
      }
      for (int64_t edge = rows.offsets[i]; edge < rows.offsets[i + 1]; ++edge) {
        masses[rows.targets[edge]].residual += spread * rows.weights[edge] / total;
      }
    }
    return rows.rows() > 0;
  }

  const Engine& engine_;
  PageRankOptions options_;
  EdgeRequest request_;
  std::span<const NodeId> seeds_;
  std::span<const Time> times_;
  std::vector<Masses> masses_;
  bool first_round_ = true;
};

void AppendBest(const Masses& masses, const SampleOptions& options, NeighborRows& rows) {
  std::vector<std::pair<double, NodeId>> ranked;
  for (const auto& [node, mass] : masses) {
    if (mass.score > 0) ranked.emplace_back(-mass.score, node);
  }
  std::ranges::sort(ranked);
  if (options.fanout != kAllNeighbors)
    ranked.resize(std::min<size_t>(ranked.size(), options.fanout));
  for (const auto& [negated_score, node] : ranked) {
    rows.targets.push_back(node);
    if (options.columns.weights) rows.weights.push_back(static_cast<float>(-negated_score));
  }
  rows.offsets.push_back(std::ssize(rows.targets));
}

}  // namespace

NeighborRows PageRank(const Engine& engine, std::span<const NodeId> seeds,
                      const SampleOptions& options) {
  const auto [alpha, epsilon] = options.page_rank;
  Require(alpha >= kSmallestAlpha && alpha <= 1 && epsilon <= 1 &&
              alpha * epsilon >= kSmallestAlphaEpsilon,
          "PageRank needs an alpha from ", kSmallestAlpha,
          " to 1 and an epsilon up to 1, whose "
          "product is at least ",
          kSmallestAlphaEpsilon, "; got ", alpha, " and ", epsilon);
  Require(!options.columns.types && !options.columns.times && !options.columns.positions,
          "PageRank gives nodes, not edges, so it has no edge types, times or features");
  const std::span<const Time> times = options.filter.times;
  CheckPerRow("times", times.size(), seeds.size());
  NeighborRows rows{.offsets = {0}};
  for (size_t first = 0; first < seeds.size(); first += kSeedsAtOnce) {
    const size_t count = std::min(kSeedsAtOnce, seeds.size() - first);
    Pusher pusher(engine, options, seeds.subspan(first, count),
                  times.empty() ? times : times.subspan(first, count));
    for (const Masses& masses : pusher.Run()) AppendBest(masses, options, rows);
  }
  return rows;
}

}  // namespace gannet::internal
