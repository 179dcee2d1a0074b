#include <algorithm>

#include "encoders/graph_encoding.h"
#include "gannet/encoders.h"

namespace gannet {
namespace {

using internal::GraphEncoding;
using internal::RowWriter;

// Leaves the block with its edges' inputs, and without what they were made of.
void EncodeEdges(const GraphEncoding& encoding, const Blocks& blocks, Block& block) {
  const int64_t edges = block.num_edges();
  const int64_t columns = encoding.edges.width();
  Block encoded{.num_rows = block.num_rows, .num_columns = block.num_columns};
  if (encoding.shape.edge_width > 0) {
    RowWriter writer(edges, encoding.shape.edge_width, /*sparse=*/false);
    if (columns > 0 && edges > 0) {
      encoding.edges.Encode(encoding.reader.EdgesOf(blocks, block), writer);
    }
    for (int64_t edge = 0; encoding.kind_inputs() > 0 && edge < edges; ++edge) {
      writer.Set(edge, columns + encoding.reader.KindOf(block.types[edge]), 1);
    }
    encoded.features.push_back(writer.TakeDense());
  }
  encoded.offsets = std::move(block.offsets);
  encoded.columns = std::move(block.columns);
  block = std::move(encoded);
}

}  // namespace

EncodedGraph::EncodedGraph(std::shared_ptr<const GraphEncoding> encoding)
    : encoding_(std::move(encoding)) {}

EncodedGraph EncodedGraph::Fit(const Graph& graph, const EncoderOptions& options) {
  return EncodedGraph(std::make_shared<GraphEncoding>(GraphEncoding::Fit(graph, options)));
}

EncodedGraph::EncodedGraph(const Graph& graph, const FittedEncoders& encoders,
                           std::span<const Link> hidden, const std::filesystem::path& cache)
    : EncodedGraph(
          std::make_shared<GraphEncoding>(GraphEncoding::Load(graph, encoders, hidden, cache))) {
  // Encoding no rows finds every column.
  const internal::GraphReader& reader = encoding_->reader;
  RowWriter nowhere(0, 0, /*sparse=*/true);
  encoding_->nodes.Encode(reader.NodesOf({}, /*with_edges=*/false), nowhere);
  if (graph.info().edges > 0)
    encoding_->edges.Encode(reader.EdgesOf({}, {.offsets = {0}}), nowhere);
}

FittedEncoders EncodedGraph::encoders() const { return encoding_->Save(); }
const InputShape& EncodedGraph::shape() const { return encoding_->shape; }
const Graph& EncodedGraph::edges() const { return encoding_->reader.edges(); }

bool EncodedGraph::IsReverse(TypeId type) const {
  return shape().directed && encoding_->reader.KindOf(type) % 2 == 1;
}

std::vector<std::string> EncodedGraph::DescribeNodes() const {
  std::vector<std::string> phrases = encoding_->nodes.Describe();
  const std::string by_kind = internal::Text(internal::kDegreeMeasure, " by kind ");
  const size_t counted = std::erase_if(
      phrases, [&](const std::string& phrase) { return phrase.starts_with(by_kind); });
  if (counted > 0) phrases.emplace_back("degrees by relation and direction");
  return phrases;
}

std::vector<std::string> EncodedGraph::DescribeEdges() const {
  const internal::EdgePlan& plan = encoding_->reader.plan();
  std::vector<std::string> phrases = encoding_->edges.Describe();
  if (plan.relations.size() > 1)
    phrases.push_back(internal::Text(plan.relations.size(), " relations"));
  if (plan.reverses)
    phrases.emplace_back(plan.directed ? "both directions" : "both directions, alike");
  return phrases;
}

InputNames EncodedGraph::input_names() const {
  InputNames names{encoding_->nodes.InputNames(), encoding_->edges.InputNames(),
                   encoding_->links.InputNames()};
  const bool relations = encoding_->reader.plan().relations.size() > 1;
  names.edges.resize(shape().edge_width, relations ? "relation" : "direction");
  return names;
}

Batch EncodedGraph::SampleEdges(std::span<const NodeId> seeds, const std::vector<int64_t>& fanouts,
                                const RandomKey& key, const EdgeFilter& filter) const {
  Batch batch{encoding_->reader.Sample(
      seeds, without_edges_ ? std::vector<int64_t>(fanouts.size(), 0) : fanouts, key, filter)};
  if (without_edges_) std::ranges::fill(batch.degrees, 0);
  for (Block& block : batch.blocks) EncodeEdges(*encoding_, batch, block);
  batch.edge_feature_width = shape().edge_width;
  batch.key = key;
  batch.num_seeds = std::ssize(seeds);
  batch.num_nodes = std::ssize(batch.nodes);
  batch.input_mask.assign(batch.num_nodes, 0);
  for (const int32_t position : batch.seed_positions) batch.input_mask[position] = 1;
  batch.labels.assign(seeds.size(), -1);
  return batch;
}

void EncodedGraph::EncodeNodes(Batch& batch, const EdgeFilter& filter) const {
  const bool with_edges = !without_edges_;
  RowWriter writer(batch.num_nodes, shape().node_width, shape().sparse());
  encoding_->nodes.Encode(encoding_->reader.NodesOf(batch, with_edges, filter.excluded), writer,
                          with_edges);
  batch.feature_width = shape().node_width;
  if (shape().sparse()) {
    batch.sparse_features = writer.TakeSparse();
  } else {
    batch.features = writer.TakeDense();
  }
}

Batch EncodedGraph::Sample(std::span<const NodeId> seeds, const std::vector<int64_t>& fanouts,
                           const RandomKey& key, const EdgeFilter& filter) const {
  Batch batch = SampleEdges(seeds, fanouts, key, filter);
  EncodeNodes(batch, filter);
  return batch;
}

Array<float> EncodedGraph::EncodeLinks(std::span<const Link> links) const {
  RowWriter writer(std::ssize(links), shape().link_width, /*sparse=*/false);
  encoding_->links.Encode(encoding_->reader.ItemsOf(links), writer);
  return writer.TakeDense();
}

EncodedGraph EncodedGraph::WithoutEdges() const {
  EncodedGraph copy = *this;
  copy.without_edges_ = true;
  return copy;
}

}  // namespace gannet
