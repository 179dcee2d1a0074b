#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gannet/encoders.h"
#include "gannet/fit.h"
#include "gannet/link.h"
#include "gannet/tensor_batch.h"

// A graph's edges as things to learn: whether they exist, or their labels. docs/edges.md says what
// a model sees of them, and examples/link_prediction.cc is a whole program.
namespace gannet {

namespace internal {
struct EdgeSetState;
}  // namespace internal

// How edges are divided into "train", "val" and "test".
enum class EdgeSplit : uint8_t {
  kDefault,  // The graph's own split; without one, by time if the edges have times, else at random.
  kRandom,   // 80, 10 and 10 in a hundred, by a hash of the two ends.
  kTime,     // The earliest 70 in a hundred, the next 15 and the latest 15.
  kNone,     // All train, and nothing is hidden.
};

struct EdgeSetOptions {
  std::string relation;  // Empty: every relation or, with `label`, those that have labels.
  EdgeSplit split = EdgeSplit::kDefault;
  // To predict the edge feature "label": as these classes or, if there are none, as a number.
  std::optional<FeatureInfo> label;
  // These three are as in EncoderOptions.
  bool both_directions = true;
  bool time_aware = true;
  bool edge_columns = true;
};

// How many numbers describe a pair of nodes: four of their common neighbours and, with times, three
// of the earlier edges in each direction.
inline constexpr int64_t kPairFeatures = 10;

// Some links, in a graph from which those of the whole step are hidden.
struct EdgeBatch {
  TensorBatch nodes;
  at::Tensor embedding_rows;  // For each of the batch's nodes.
  at::Tensor sources;         // int64 [links]: places among the seeds, like the next two.
  at::Tensor targets;
  at::Tensor negatives;  // [negatives], which all links share. None for labels.
  // bool [links, negatives]: the source itself, its neighbours, and nodes of a wrong type.
  at::Tensor no_negative;
  // The pairs that have features. Number the pairs row by row in [links, 1 + negatives], where the
  // first column is a link's own target.
  at::Tensor pair_places;    // int64 [pairs]
  at::Tensor pair_features;  // [pairs, kPairFeatures]
  at::Tensor link_features;  // [links, InputShape::link_width]
  // For the task's loss: the links' labels, or the column of one random negative for each. They
  // stay on the CPU, where the loss counts them.
  at::Tensor labels;
};

struct EdgeBatchOptions {
  std::vector<int64_t> fanouts{15, 10};
  int64_t negatives = 512;  // Of each step, at most. They are drawn by the step's key.
  at::Device device = at::kCPU;
};

// Copies are cheap, and all methods may be called from many threads at once. It holds about 50
// bytes for each example and each node in memory, and the visible edges in a temporary file.
class EdgeSet {
 public:
  // Divides the edges, hides those that are held out, and fits the encoders to the rest.
  explicit EdgeSet(const Graph& graph, const EdgeSetOptions& options = {});
  // With the encoders of an earlier set, whose graph may have been another.
  EdgeSet(const Graph& graph, const EdgeSetOptions& options, const FittedEncoders& encoders);

  // They include which node has which row of embeddings.
  FittedEncoders encoders() const;
  const EncodedGraph& inputs() const;
  int64_t embedding_rows() const;

  EdgeSplit split() const;  // kDefault only if it is the graph's own.
  // Of "train", "val", "test" or "other": those with no label or no split. With times, in order.
  const std::vector<Link>& links(const std::string& split) const;
  bool symmetric() const;  // Then each pair is listed once, and stands for both directions.
  bool bipartite() const;  // No type of node is both a source and a target.
  // A step's edges are hidden, so a step should take no more than this small share of them.
  int64_t batch_size() const;

  Splits<EdgeBatch> Batches(const EdgeBatchOptions& options = {}) const;

 private:
  friend struct internal::EdgeSetState;
  std::shared_ptr<const internal::EdgeSetState> state_;
};

}  // namespace gannet
