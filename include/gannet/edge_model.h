#pragma once

#include <memory>
#include <optional>

#include "gannet/edge_set.h"
#include "gannet/embeddings.h"
#include "gannet/residual_gnn.h"

namespace gannet {

struct EdgeModelOptions {
  int64_t dimensions = 64;  // Of a node's vector.
  bool embeddings = true;   // Each node also learns a vector of its own.
  double input_dropout = 0;
  double temperature = 0.15;  // For links: divides the cosine of two vectors.
  int64_t outputs = 0;        // For labels: the task's width. 0 scores whether an edge exists.
  // A ResidualGnn beside the vectors, which sees the ages, labels and columns of a node's edges.
  // The model sets the sizes of its inputs and outputs.
  std::optional<ResidualGnnOptions> blocks;
};

// A model of pairs of nodes. A node's vector is its projected inputs plus its embedding; for links,
// summed over each hop of its neighbourhood. docs/edges.md gives the formulas.
class EdgeModelImpl : public torch::nn::Module {
 public:
  explicit EdgeModelImpl(const EdgeSet& edges, const EdgeModelOptions& options = {});

  // For labels [links, outputs]. Otherwise [links, 1 + negatives], as LinkPrediction's loss takes.
  at::Tensor forward(const EdgeBatch& batch);

  // The same, with these vectors in place of the embeddings of the batch's nodes.
  at::Tensor ForwardWith(const EdgeBatch& batch, const at::Tensor& embedded);
  // The embeddings in these rows. Undefined if the model has none.
  at::Tensor Embedded(const at::Tensor& embedding_rows) const;

  // The steps of `forward`. The seeds must be distinct, and a seed's row starts with its vector.
  // A link's score is AsSources(row) . AsTargets(row) + PairScores(the pair's features).
  at::Tensor NodeRows(const TensorBatch& nodes, const at::Tensor& embedding_rows);
  at::Tensor AsSources(const at::Tensor& rows) const;
  at::Tensor AsTargets(const at::Tensor& rows) const;
  at::Tensor PairScores(const at::Tensor& features) const;

  const EdgeModelOptions& options() const { return options_; }

 private:
  at::Tensor RowsWith(const TensorBatch& nodes, const at::Tensor& embedded);
  at::Tensor LinkScores(const at::Tensor& rows, const EdgeBatch& batch) const;
  at::Tensor LabelOutputs(const at::Tensor& rows, const EdgeBatch& batch) const;

  EdgeModelOptions options_;
  bool symmetric_;
  at::Tensor input_weight_;
  std::shared_ptr<Embeddings> embeddings_;
  ResidualGnn blocks_{nullptr};
  // For links.
  at::Tensor bias_weight_;
  at::Tensor target_weight_;
  at::Tensor pair_weight_;
  at::Tensor offset_;
  // For labels.
  at::Tensor hidden_weight_;
  at::Tensor output_weight_;
};
TORCH_MODULE(EdgeModel);

}  // namespace gannet
