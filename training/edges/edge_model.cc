// As in ResidualGnn, every step gives the same bits on any number of threads: sums over rows are
// left to Linear.

#include "gannet/edge_model.h"

#include <ATen/ATen.h>

#include <cmath>

#include "base/fail.h"
#include "training/metrics/link_metrics.h"

namespace gannet {
namespace {

constexpr uint32_t kVectorInputSite = 16;  // Past those of the blocks.
constexpr int64_t kBlockOutputs = 32;
constexpr int64_t kLabelHidden = 64;
// Adam moves a weight by about its rate, and these few have far to go.
constexpr double kPairGain = 4;

at::Tensor SmallWeights(int64_t in, int64_t out) {
  return at::empty({in, out}, at::kFloat).normal_(0, 1 / std::sqrt(static_cast<double>(in + out)));
}

at::Tensor Ones(const at::Tensor& rows) { return at::ones({rows.size(0), 1}, rows.options()); }

at::Tensor UnitRows(const at::Tensor& x) {
  return x / (x.square().sum(1, /*keepdim=*/true) + 1e-12).sqrt();
}

// Each row's sum over its edges, divided by the roots of both ends' degrees. A sample is scaled up
// to the whole row.
at::Tensor Spread(const at::Tensor& x, const TensorBlock& block) {
  const Adjacency& adjacency = block.adjacency;
  const at::Tensor roots =
      block.degrees.slice(0, 0, adjacency.num_columns()).clamp_min(1).to(at::kFloat).sqrt();
  const at::Tensor scales =
      roots.slice(0, 0, adjacency.num_rows()) / adjacency.offsets().diff().clamp_min(1);
  const at::Tensor weights =
      scales.index_select(0, adjacency.rows()) / roots.index_select(0, adjacency.columns());
  return Aggregate(adjacency, x.unsqueeze(1), weights.unsqueeze(1)).squeeze(1);
}

at::Tensor SumOverHops(at::Tensor x, const TensorBatch& nodes) {
  const int64_t layers = std::ssize(nodes.adjacencies);
  at::Tensor sum = x.slice(0, 0, nodes.num_seeds);
  for (int64_t layer = 0; layer < layers; ++layer) {
    x = Spread(x, nodes.Layer(layer, layers));
    sum = sum + x.slice(0, 0, nodes.num_seeds);
  }
  return sum;
}

// SumOverHops of the projected inputs plus `embedded`, which may be undefined. Unless the inputs
// are sparse or much wider, they are summed first, so that only the seeds' rows are projected, and
// no gradient has to go back along the edges.
at::Tensor SpreadInputs(const TensorBatch& nodes, const at::Tensor& weight, const Dropout& dropout,
                        const at::Tensor& embedded) {
  constexpr int64_t kMostWidening = 4;
  const auto* dense = std::get_if<at::Tensor>(&nodes.features);
  if (dense == nullptr || weight.size(0) > kMostWidening * weight.size(1)) {
    const at::Tensor projected = Project(nodes.features, weight, dropout);
    return SumOverHops(embedded.defined() ? projected + embedded : projected, nodes);
  }
  const at::Tensor projected = Linear(SumOverHops(KeyedDropout(*dense, dropout), nodes), weight);
  return embedded.defined() ? projected + SumOverHops(embedded, nodes) : projected;
}

// The seeds' inputs and, if those are sparse, the other nodes' too.
NodeInput OfSeeds(const TensorBatch& nodes) {
  const auto* dense = std::get_if<at::Tensor>(&nodes.features);
  return dense != nullptr ? dense->slice(0, 0, nodes.num_seeds) : nodes.features;
}

}  // namespace

EdgeModelImpl::EdgeModelImpl(const EdgeSet& edges, const EdgeModelOptions& options)
    : options_(options), symmetric_(edges.symmetric()) {
  internal::RequireInRange("EdgeModel: dimensions", options.dimensions, 1, 65536);
  internal::Require(options.temperature > 0, "EdgeModel: the temperature must be positive");
  const InputShape& shape = edges.inputs().shape();
  const int64_t dimensions = options.dimensions;
  const at::Tensor inputs = SmallWeights(shape.node_width, dimensions);
  // Nodes would otherwise start alike wherever their few columns are.
  if (options.embeddings || shape.narrow_width < shape.node_width) {
    inputs.slice(0, 0, shape.narrow_width).zero_();
  }
  input_weight_ = register_parameter("input_weight", inputs);
  if (options.embeddings) {
    embeddings_ = register_module("embeddings",
                                  std::make_shared<Embeddings>(edges.embedding_rows(), dimensions));
  }
  if (std::optional<ResidualGnnOptions> blocks = options.blocks) {
    blocks->in_features = shape.node_width;
    blocks->narrow_features = shape.narrow_width;
    blocks->edge_features = shape.edge_width;
    blocks->typical_degree = shape.degree;
    blocks->outputs = kBlockOutputs;
    blocks_ = register_module("blocks", ResidualGnn(*blocks));
  }
  const int64_t from_blocks = options.blocks ? kBlockOutputs : 0;
  if (options.outputs > 0) {
    const int64_t seen = from_blocks * (symmetric_ ? 2 : 3) + kPairFeatures + shape.link_width + 1;
    hidden_weight_ = register_parameter("hidden_weight", SmallWeights(seen, kLabelHidden));
    const at::Tensor of_products = SmallWeights(dimensions, options.outputs).sign();
    output_weight_ = register_parameter(
        "output_weight", at::cat({of_products, SmallWeights(kLabelHidden + 1, options.outputs)}));
    return;
  }
  bias_weight_ =
      register_parameter("bias_weight", at::zeros({shape.node_width, symmetric_ ? 1 : 2}));
  pair_weight_ = register_parameter("pair_weight", at::zeros({kPairFeatures, 1}));
  offset_ = register_parameter("offset", at::zeros({1, 1}));
  if (!symmetric_ && !edges.bipartite()) {
    target_weight_ = register_parameter("target_weight", at::eye(dimensions + from_blocks));
  }
}

at::Tensor EdgeModelImpl::Embedded(const at::Tensor& embedding_rows) const {
  return embeddings_ ? embeddings_->forward(embedding_rows) : at::Tensor();
}

at::Tensor EdgeModelImpl::NodeRows(const TensorBatch& nodes, const at::Tensor& embedding_rows) {
  return RowsWith(nodes, Embedded(embedding_rows));
}

at::Tensor EdgeModelImpl::RowsWith(const TensorBatch& nodes, const at::Tensor& embedded) {
  const Dropout dropout{is_training() ? options_.input_dropout : 0, nodes.key, nodes.nodes,
                        kVectorInputSite};
  const auto of_seeds = [&](const at::Tensor& weight) {
    return Project(OfSeeds(nodes), weight, dropout).slice(0, 0, nodes.num_seeds);
  };
  // An edge's label may say that its ends are unlike, so only links draw neighbours together.
  const bool labels = options_.outputs > 0;
  at::Tensor vectors = labels ? of_seeds(input_weight_)
                              : UnitRows(SpreadInputs(nodes, input_weight_, dropout, embedded));
  if (labels && embedded.defined()) vectors = vectors + embedded.slice(0, 0, nodes.num_seeds);
  std::vector parts{vectors};
  if (blocks_) parts.push_back(blocks_->forward(nodes));
  if (!labels) parts.push_back(of_seeds(bias_weight_));
  return at::cat(parts, 1);
}

at::Tensor EdgeModelImpl::AsSources(const at::Tensor& rows) const {
  const int64_t biases = bias_weight_.size(1);
  const at::Tensor vectors = rows.slice(1, 0, options_.dimensions) / options_.temperature;
  const at::Tensor bias = rows.slice(1, -1) + Linear(Ones(rows), offset_) * kPairGain;
  return at::cat({vectors, rows.slice(1, options_.dimensions, -biases), Ones(rows), bias}, 1);
}

at::Tensor EdgeModelImpl::AsTargets(const at::Tensor& rows) const {
  const int64_t width = rows.size(1) - bias_weight_.size(1);
  at::Tensor both = rows.slice(1, 0, width);
  if (target_weight_.defined()) both = Linear(both, target_weight_);
  return at::cat({both, rows.narrow(1, width, 1), Ones(rows)}, 1);
}

at::Tensor EdgeModelImpl::PairScores(const at::Tensor& features) const {
  return Linear(features, pair_weight_ * kPairGain).squeeze(1);
}

at::Tensor EdgeModelImpl::LinkScores(const at::Tensor& rows, const EdgeBatch& batch) const {
  const at::Tensor sources = AsSources(rows).index_select(0, batch.sources);
  const at::Tensor targets = AsTargets(rows);
  at::Tensor scores = (sources * targets.index_select(0, batch.targets)).sum(1, /*keepdim=*/true);
  if (batch.negatives.numel() > 0) {
    const at::Tensor others = Linear(sources, targets.index_select(0, batch.negatives).t());
    scores = at::cat({scores, others.masked_fill(batch.no_negative, internal::kUnranked)}, 1);
  }
  if (batch.pair_places.numel() == 0) return scores;
  return scores.flatten()
      .index_add(0, batch.pair_places, PairScores(batch.pair_features))
      .view_as(scores);
}

at::Tensor EdgeModelImpl::LabelOutputs(const at::Tensor& rows, const EdgeBatch& batch) const {
  const at::Tensor sources = rows.index_select(0, batch.sources);
  const at::Tensor targets = rows.index_select(0, batch.targets);
  const int64_t dimensions = options_.dimensions;
  const at::Tensor of_source = sources.slice(1, dimensions);
  const at::Tensor of_target = targets.slice(1, dimensions);
  const at::Tensor pairs = at::zeros({sources.size(0), kPairFeatures}, sources.options())
                               .index_copy_(0, batch.pair_places, batch.pair_features);
  const at::Tensor ends = symmetric_ ? of_source + of_target : at::cat({of_source, of_target}, 1);
  const at::Tensor seen =
      at::cat({of_source * of_target, ends, pairs, batch.link_features, Ones(sources)}, 1);
  const at::Tensor products = sources.slice(1, 0, dimensions) * targets.slice(1, 0, dimensions);
  return Linear(at::cat({products, Linear(seen, hidden_weight_).relu(), Ones(seen)}, 1),
                output_weight_);
}

at::Tensor EdgeModelImpl::forward(const EdgeBatch& batch) {
  return ForwardWith(batch, Embedded(batch.embedding_rows));
}

at::Tensor EdgeModelImpl::ForwardWith(const EdgeBatch& batch, const at::Tensor& embedded) {
  const at::Tensor rows = RowsWith(batch.nodes, embedded);
  return options_.outputs > 0 ? LabelOutputs(rows, batch) : LinkScores(rows, batch);
}

}  // namespace gannet
