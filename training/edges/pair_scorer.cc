#include "training/edges/pair_scorer.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>

#include "base/fail.h"
#include "base/pieces.h"
#include "ops/operands.h"
#include "training/edges/in_turn.h"
#include "training/edges/neighborhoods.h"
#include "training/inference/inference.h"
#include "training/loop/evaluate.h"
#include "training/metrics/link_metrics.h"

namespace gannet::internal {
namespace {

void AddPairScores(const PairScorer& scorer, PairTable table, const at::Tensor& scores) {
  if (table.places.empty()) return;
  const at::Tensor features = ToTensor(std::move(table.values)).view({-1, kPairFeatures});
  scores.view({-1}).index_add_(0, ToTensor(std::move(table.places)).to(scores.device()),
                               scorer.of_pairs(features.to(scores.device())));
}

at::Tensor CheckedRows(const at::Tensor& values) {
  if (!values.isfinite().all().item<bool>()) Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
  return values;
}

// The transpose. A product reads across its long rows, which on the CPU takes huge pages to be
// quick.
at::Tensor ColumnsOf(const at::Tensor& rows) {
  if (!rows.is_cpu()) return rows.t().contiguous();
  return NewHostTensor(rows.t().sizes()).copy_(rows.t());
}

// On the CPU a thread's scores should stay in the cache, and the product is quickest by 8 rows.
size_t SourcesInAProduct(size_t candidates, at::Device device) {
  constexpr size_t kMostScores = size_t{1} << 22;
  constexpr size_t kCachedScores = size_t{3} << 19;
  constexpr size_t kRowsInATile = 8;
  const size_t most = 1 + kMostScores / candidates;
  if (!device.is_cpu()) return most;
  return std::min(most,
                  kRowsInATile * std::max<size_t>(1, kCachedScores / kRowsInATile / candidates));
}

}  // namespace

at::Tensor SampledModel::NodeRows(std::span<const NodeId> nodes, const EdgeView& view) const {
  constexpr size_t kSampledAtOnce = 4096;
  const bool whole =
      std::ranges::count(batches.fanouts, kAllNeighbors) == std::ssize(batches.fanouts);
  const EvaluationMode mode(*model.ptr());
  std::vector<at::Tensor> rows;
  for (const std::span<const NodeId> some : Pieces(nodes, whole ? nodes.size() : kSampledAtOnce)) {
    const EdgeBatch batch = EdgeSetState::Of(edges).SampleNodes(some, view, batches, key);
    rows.push_back(model.ptr()->NodeRows(batch.nodes, batch.embedding_rows));
  }
  return CheckedRows(at::cat(rows));
}

PairScorer ModelScorer(const SampledModel& sampled) {
  return {[sampled](std::span<const NodeId> nodes, const EdgeView& view) {
            const at::NoGradGuard no_grad;
            const at::Tensor rows = sampled.NodeRows(nodes, view);
            return PairScorer::Rows{sampled.model->AsSources(rows), sampled.model->AsTargets(rows)};
          },
          [model = sampled.model](const at::Tensor& features) {
            const at::NoGradGuard no_grad;
            return model->PairScores(features);
          }};
}

PairScorer PopularityScorer(const EdgeSet& edges) {
  return {[edges](std::span<const NodeId> nodes, EdgeView view) {
    const EncodedGraph& inputs = edges.inputs();
    const at::Tensor degrees =
        ToTensor(inputs.edges().Degrees(nodes, view.FilterFor(nodes.size(), inputs.shape().timed)));
    const at::Tensor rows = degrees.to(at::kDouble).log1p().to(at::kFloat).unsqueeze(1);
    return PairScorer::Rows{at::ones_like(rows), rows};
  }};
}

PairScorer CommonNeighborScorer() {
  return {[](std::span<const NodeId> nodes, const EdgeView&) {
            const at::Tensor zeros = at::zeros({std::ssize(nodes), 1});
            return PairScorer::Rows{zeros, zeros};
          },
          [](const at::Tensor& features) { return features.select(1, kCommonNeighborsFeature); }};
}

at::Tensor ScorePairs(const EdgeSetState& set, const PairScorer& scorer,
                      std::span<const Link> pairs, const EdgeView& view) {
  constexpr size_t kPairsAtOnce = 1 << 17;
  std::vector scores{at::empty({0})};
  for (const std::span<const Link> some : Pieces(pairs, kPairsAtOnce)) {
    const Array<NodeId> nodes = Distinct(EndsOf(some));
    const PairScorer::Rows rows = scorer.rows(nodes, view);
    const at::Tensor ends =
        PlacesIn(nodes, EndsOf(some)).view({-1, 2}).to(rows.as_sources.device());
    const at::Tensor products = (rows.as_sources.index_select(0, ends.select(1, 0)) *
                                 rows.as_targets.index_select(0, ends.select(1, 1)))
                                    .sum(1);
    if (scorer.of_pairs) {
      const Neighborhoods around(set.inputs, nodes, view);
      PairTable table;
      for (int64_t i = 0; i < std::ssize(some); ++i) AddPair(around, some[i], i, table);
      AddPairScores(scorer, std::move(table), products);
    }
    scores.push_back(products.cpu());
  }
  return at::cat(scores);
}

void ScoreCandidates(const EdgeSetState& set, const PairScorer& scorer,
                     std::span<const NodeId> sources, const EdgeView& view,
                     const std::function<void(NodeId, std::span<float>)>& visit) {
  constexpr size_t kSourcesAtOnce = 1 << 16;
  if (sources.empty()) return;
  const Array<NodeId>& candidates = set.candidates;
  const size_t width = candidates.size();
  const PairScorer::Rows of_candidates = scorer.rows(candidates, view);
  const at::Tensor targets = ColumnsOf(of_candidates.as_targets);
  const int64_t threads = targets.is_cpu() ? at::get_num_threads() : 1;
  const size_t height = SourcesInAProduct(width, targets.device());
  std::vector<CandidateIndex> indexes;  // One for each thread.
  if (scorer.of_pairs) {
    indexes.assign(threads, {Neighborhoods(set.inputs, candidates, view), candidates});
  }

  const auto hand_out = [&](NodeId source, std::span<float> scores) {
    if (const auto place = PlaceIn(candidates, source)) scores[*place] = kUnranked;
    const TypeId type = set.nodes.TypeOf(source);
    for (size_t i = 0; set.candidates_by_type.size() > 1 && i < width; ++i) {
      if (!set.Joins(type, set.nodes.TypeOf(candidates[i]))) scores[i] = kUnranked;
    }
    visit(source, scores);
  };
  for (const std::span<const NodeId> many : Pieces(sources, kSourcesAtOnce)) {
    const at::Tensor rows =
        std::ranges::includes(candidates, many)
            ? of_candidates.as_sources.index_select(
                  0, PlacesIn(candidates, {many.begin(), many.end()}).to(targets.device()))
            : scorer.rows(many, view).as_sources;
    std::optional<Neighborhoods> around;
    if (scorer.of_pairs) around.emplace(set.inputs, Array<NodeId>(many.begin(), many.end()), view);
    const std::vector<std::span<const NodeId>> pieces = Pieces(many, height);
    const auto score = [&](int64_t thread, int64_t piece) {
      const std::span<const NodeId> few = pieces[piece];
      const at::Tensor scores =
          Linear(rows.narrow(0, few.data() - many.data(), std::ssize(few)), targets);
      PairTable table;
      for (size_t row = 0; around && row < few.size(); ++row) {
        indexes[thread].AddPairs(around->Of(few[row]), static_cast<int64_t>(row * width), table);
      }
      AddPairScores(scorer, std::move(table), scores);
      return scores.cpu();
    };
    InTurn(std::ssize(pieces), threads, score, [&](int64_t piece, const at::Tensor& scores) {
      for (size_t row = 0; row < pieces[piece].size(); ++row) {
        hand_out(pieces[piece][row], std::span(scores.data_ptr<float>() + row * width, width));
      }
    });
  }
}

}  // namespace gannet::internal
