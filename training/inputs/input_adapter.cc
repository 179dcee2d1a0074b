#include "training/inputs/input_adapter.h"

#include "training/inputs/usable_columns.h"

namespace gannet::internal {

InputAdapter::InputAdapter(const TrainConfig& config, const Graph& graph) {
  const FeatureInfo& features = PlainFeatures(graph.info(), config);
  nodes_ = Rescaler("features", features, config.features);
  const bool sparse = features.kind == FeatureKind::kSparse && nodes_.KeepsZeros();
  form_ = sparse ? FeatureForm::kSparse : FeatureForm::kDense;
  if (config.UsesEdgeFeatures()) {
    edges_ = Rescaler("edge features", graph.EdgeFeatureInfo(config.edge_features.name),
                      config.edge_features);
  }
}

void InputAdapter::AdaptNodes(Batch& batch) const {
  batch.sparse_features ? nodes_.Apply(*batch.sparse_features) : nodes_.Apply(batch.features);
  batch.feature_width = nodes_.WidthOf(batch.feature_width);
}

void InputAdapter::AdaptEdges(Batch& batch) const {
  for (Block& block : batch.blocks) {
    for (Array<float>& rows : block.features) edges_.Apply(rows);
  }
  batch.edge_feature_width = edges_.WidthOf(batch.edge_feature_width);
}

}  // namespace gannet::internal
