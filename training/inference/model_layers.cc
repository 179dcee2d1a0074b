#include "training/inference/model_layers.h"

#include "base/fail.h"
#include "training/loop/evaluate.h"

namespace gannet::internal {

LayerOutput AsLayerOutput(const at::Tensor& output, int64_t rows) {
  Require(output.defined(), "the model gave no output");
  Require((output.dim() == 1 || output.dim() == 2) && output.size(0) == rows && output.numel() > 0,
          "the model must give a row for each of ", rows, " nodes, and gave ", output.sizes());
  return {output.numel() / rows, ToArray<float>(output)};
}

LayerFunction LayersOf(std::shared_ptr<GraphModel> model, at::Device device) {
  return [model = std::move(model), device](int64_t layer, Batch batch, bool attention) {
    const EvaluationMode mode(*model);
    const TensorBatch tensors = ToTensors(std::move(batch), device);
    const NodeInput input = layer == 0 ? model->Encode(tensors.features) : tensors.features;
    AttentionWeights weights;
    at::Tensor values =
        model->Layer(layer, input, tensors.Layer(0, 1), attention ? &weights : nullptr);
    if (layer + 1 == model->num_layers()) values = model->Head(values);
    LayerOutput output = AsLayerOutput(values, tensors.num_seeds);
    if (attention) {
      output.attention = {ToArray<int32_t>(weights.rows), ToArray<int32_t>(weights.columns),
                          weights.weights.size(1), ToArray<float>(weights.weights)};
    }
    return output;
  };
}

}  // namespace gannet::internal
