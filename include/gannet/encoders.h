#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gannet/gat_query.h"
#include "gannet/link.h"

// Turns all that a graph holds into a model's inputs: numbers in any unit, categories, sets, dates,
// text, gaps, types, weights and times. docs/encoders.md says how. This header needs no LibTorch.
//
//   const auto inputs = gannet::EncodedGraph::Fit(graph);
//   gannet::Batch batch = inputs.Sample(seeds, {15, 10}, key);
//   const gannet::EncodedGraph later(other_graph, inputs.encoders());
namespace gannet {

namespace internal {
class GraphEncoding;
}  // namespace internal

// For a model that predicts edges; EdgeSet fills it in. The nodes then get neither embeddings nor
// structural features, which follow from every edge.
struct EdgeExamples {
  // They stand in for the split. If they have times, a node sees its latest edges before a time.
  std::span<const Link> training;
  // If set, the labels of the edges that a node sees are inputs: these classes, or else numbers.
  std::optional<FeatureInfo> label;
};

struct EncoderOptions {
  // Names of node columns that are no input, such as the one to predict. Labels and withheld
  // columns never are.
  std::vector<std::string> leave_out;
  // The nodes that a model will learn from. In a large graph, or one whose nodes have times, the
  // encoders are fitted to a sample of these nodes' neighbourhoods. No label is ever read.
  std::string split = "train";
  // In a graph of several node types, these get no embeddings even if they have no columns. List
  // the types with labels, or the model will learn their labels by heart.
  std::vector<TypeId> types_without_embeddings;
  // In a directed graph a node also gathers against its edges, as by further relations.
  bool both_directions = true;
  // Otherwise it cannot tell the two apart, as if the graph were undirected.
  bool directions_apart = true;
  // A seed that has a time sees only the edges that existed then, and edges have ages.
  bool time_aware = true;
  bool edge_columns = true;
  // No input shows the edges between a link's two ends, in either direction: those created at its
  // time or, if it has none, all.
  std::span<const Link> hidden;
  std::optional<EdgeExamples> for_edges;
};

// All that was fitted, as text and named vectors that fit in a safetensors file.
struct FittedEncoders {
  std::string description;  // JSON.
  std::map<std::string, std::vector<double>> tensors;
};

// The sizes of a batch's inputs.
struct InputShape {
  int64_t node_width = 0;
  // A node's first so many inputs are a table's few columns. The rest are many, such as words.
  int64_t narrow_width = 0;
  double values_a_node = 0;  // The mean number that a batch stores: `node_width` if it is dense.
  int64_t edge_width = 0;    // 0 if all edges are alike.
  int64_t link_width = 0;    // Of EncodeLinks. 0 if an edge has no columns or weight of its own.
  double degree = 1;         // That of a typical node that has edges.
  bool directed = false;     // An edge's inputs tell whether it is a reverse.
  bool timed = false;        // Seeds have times, so a node has other inputs for each seed.
  bool structural = false;   // The importer's structural features are among the inputs.

  bool sparse() const { return values_a_node < static_cast<double>(node_width); }
};

// For each input, the column that it comes from, under the user's name for it.
struct InputNames {
  std::vector<std::string> nodes;
  std::vector<std::string> edges;
  std::vector<std::string> links;
};

// A graph as a model sees it through fitted encoders. The graph may be served, and of any size.
// Copies are cheap, and all methods may be called from many threads at once.
//
// For a directed graph, one whose nodes have times, or hidden edges, each process keeps a copy of
// the edges in a nameless temporary file.
class EncodedGraph {
 public:
  // The result depends on the graph's content and the options alone.
  static EncodedGraph Fit(const Graph& graph, const EncoderOptions& options = {});

  // Finds columns, node types and relations by name, and throws kFailedPrecondition if the model
  // would misread the graph. With a `cache` folder, the copy of a large graph's edges is kept there
  // for the next time, as are those of the last other graph.
  EncodedGraph(const Graph& graph, const FittedEncoders& encoders,
               std::span<const Link> hidden = {}, const std::filesystem::path& cache = {});

  FittedEncoders encoders() const;
  const InputShape& shape() const;
  // For a log: a phrase for each kind of input, such as "plan (3 categories)".
  std::vector<std::string> DescribeNodes() const;
  std::vector<std::string> DescribeEdges() const;
  InputNames input_names() const;

  // A block for each fanout, from the seeds outward, without padding or labels. The batch has the
  // nodes' inputs as its features, the edges' as each block's features, and degrees. The filter may
  // have times and excluded pairs, which hold for the degrees too.
  Batch Sample(std::span<const NodeId> seeds, const std::vector<int64_t>& fanouts,
               const RandomKey& key = {}, const EdgeFilter& filter = {}) const;
  // The two halves of Sample, for a caller that has the nodes' rows already.
  Batch SampleEdges(std::span<const NodeId> seeds, const std::vector<int64_t>& fanouts,
                    const RandomKey& key = {}, const EdgeFilter& filter = {}) const;
  void EncodeNodes(Batch& batch, const EdgeFilter& filter = {}) const;
  // A row for each of the graph's own edges, without its label.
  Array<float> EncodeLinks(std::span<const Link> links) const;

  // The edges along which nodes gather, reverses included, between the same ids.
  const Graph& edges() const;
  // Whether those of this type run against a stored edge, and the model can tell.
  bool IsReverse(TypeId type) const;

  // The same inputs, as if the graph had no edge. A model trained on it shows what edges add.
  EncodedGraph WithoutEdges() const;

 private:
  explicit EncodedGraph(std::shared_ptr<const internal::GraphEncoding> encoding);

  std::shared_ptr<const internal::GraphEncoding> encoding_;
  bool without_edges_ = false;
};

}  // namespace gannet
