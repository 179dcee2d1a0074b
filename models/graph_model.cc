#include "gannet/graph_model.h"

#include "base/fail.h"

namespace gannet {

at::Tensor GraphModel::forward(const TensorBatch& batch) {
  internal::Require(num_layers() > 0, "GraphModel: the model has no block; call AddBlock");
  NodeInput x = Encode(batch.features);
  for (int layer = 0; layer < num_layers(); ++layer) {
    x = Layer(layer, x, batch.Layer(layer, num_layers()));
  }
  return Head(std::get<at::Tensor>(x).index_select(0, batch.seed_positions));
}

NodeInput GraphModel::Encode(const NodeInput& features) {
  return encoder_ ? encoder_(features) : features;
}

at::Tensor GraphModel::Layer(int64_t layer, const NodeInput& input, const TensorBlock& block,
                             AttentionWeights* attention_weights) {
  internal::RequireInRange("GraphModel: the layer", layer, 0, num_layers() - 1);
  return blocks_[layer](input, block, attention_weights);
}

at::Tensor GraphModel::Head(const at::Tensor& x) { return head_ ? head_(x) : x; }

const at::Tensor& GraphModel::RequireDense(const NodeInput& input) {
  internal::Require(std::holds_alternative<at::Tensor>(input),
                    "GraphModel: the features are sparse, and the first module takes a tensor; "
                    "ask the query for FeatureForm::kDense, or take a NodeInput");
  return std::get<at::Tensor>(input);
}

void GraphModel::RefuseAttentionWeights(const std::string& block, const AttentionWeights* weights) {
  internal::Require(weights == nullptr, "attention weights need a model with attention, such as ",
                    "gat or gatv2, and block \"", block, "\" has none");
}

}  // namespace gannet
