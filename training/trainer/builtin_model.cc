#include "training/trainer/builtin_model.h"

#include <ATen/Context.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/memory_limit.h"
#include "gannet/task.h"
#include "training/inference/model_layers.h"
#include "training/run/module_state.h"

namespace gannet::internal {
namespace {

double ApproximateWeights(const GnnOptions& model) {
  const bool two_matrices = model.kind == LayerKind::kGatV2 || model.kind == LayerKind::kSage;
  const int matrices = (two_matrices ? 2 : 1) + (model.residual ? 1 : 0);
  double weights = 0;
  for (int64_t layer = 0; layer < model.layers; ++layer) {
    const int64_t in = layer == 0 ? model.in_features : model.OutputWidth(layer - 1);
    weights += static_cast<double>(in) * static_cast<double>(model.OutputWidth(layer)) * matrices;
  }
  return weights;
}

}  // namespace

void RequireRoom(const TrainConfig& config) {
  constexpr int kCopies = 5;  // A weight, its gradient, Adam's two means, and the best so far.
  const double weights = ApproximateWeights(ModelOptions(config));
  const double bytes = weights * sizeof(float) * kCopies;
  if (bytes <= static_cast<double>(MemoryLimit())) return;
  Fail(ErrorCode::kResourceExhausted, "this model has ", std::llround(weights),
       " weights and needs ", DescribeBytes(bytes), ", and ", DescribeMemoryLimit(),
       "; lower --hidden, --heads or --layers");
}

Gnn NewModel(const TrainConfig& config, at::Device device) {
  at::manual_seed(config.seed);
  Gnn model(ModelOptions(config));
  model->to(device);
  return model;
}

Gnn LoadModel(const SavedRun& run, at::Device device) {
  Gnn model = NewModel(run.config, device);
  Restore(run.weights, run.file, ParametersAndBuffers(*model));
  return model;
}

LayeredModel LayersOn(const Graph& graph, const TrainConfig& config, const Gnn& model,
                      at::Device device) {
  const InputAdapter adapter(config, graph);
  const int64_t input = adapter.form() == FeatureForm::kDense ? config.features.width : 1;
  // A gap must be 0 in the model's scaling and not in this graph's, so the adapter fills it.
  GATQueryOptions query = QueryOptions(config);
  query.missing_value = std::numeric_limits<float>::quiet_NaN();
  return {.layers = config.layers(),
          .widest = std::max(
              {input, config.HiddenWidth(), config.edge_features.width, config.task->width()}),
          .query = query,
          .adapter = adapter,
          .apply = LayersOf(model.ptr(), device)};
}

}  // namespace gannet::internal
