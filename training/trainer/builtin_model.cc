#include "training/trainer/builtin_model.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>

#include "base/fail.h"
#include "base/memory_limit.h"
#include "base/quoted.h"
#include "gannet/gnn.h"
#include "gannet/residual_gnn.h"
#include "gannet/task.h"
#include "training/inference/batchwise.h"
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

double ApproximateWeights(const ResidualGnnOptions& model) {
  constexpr int64_t kMatricesInABlock = 4;
  const int64_t rows =
      model.in_features + model.outputs + kMatricesInABlock * model.layers * model.Width();
  return static_cast<double>(rows) * static_cast<double>(model.Width());
}

std::shared_ptr<GraphModel> NewNetwork(const TrainConfig& config) {
  if (!config.blocks || !config.inputs) return Gnn(ModelOptions(config)).ptr();
  return ResidualGnn(ResidualOptions(config, config.inputs->shape())).ptr();
}

EdgeModel NewEdgeModel(const TrainConfig& config) {
  EdgeModelOptions options{.dimensions = config.dimensions,
                           .embeddings = config.node_embeddings,
                           .input_dropout = config.input_dropout,
                           .outputs = config.label.name.empty() ? 0 : config.task->width()};
  if (options.outputs == 0) options.temperature = config.temperature;
  if (config.blocks) options.blocks = ResidualOptions(config, config.edges->inputs().shape());
  return EdgeModel(*config.edges, options);
}

void AddBuffers(const FittedEncoders& encoders, BuiltInModel& model) {
  const auto holder = std::make_shared<torch::nn::Module>("Encoders");
  for (const auto& [name, numbers] : encoders.tensors) {
    holder->register_buffer(name, at::tensor(numbers, at::kDouble));
  }
  model.module().register_module(kEncoderModule, holder);
  model.cut = model.module().register_buffer("cut", at::zeros({}, at::kDouble));
}

double ApproximateWeights(const TrainConfig& config) {
  if (!config.inputs) return ApproximateWeights(ModelOptions(config));
  const InputShape& shape = config.inputs->shape();
  const double blocks = config.blocks ? ApproximateWeights(ResidualOptions(config, shape)) : 0;
  if (!config.edges) return config.blocks ? blocks : ApproximateWeights(ModelOptions(config));
  const int64_t rows = shape.node_width + config.dimensions +
                       (config.node_embeddings ? config.edges->embedding_rows() : 0);
  return blocks + static_cast<double>(rows) * static_cast<double>(config.dimensions);
}

double CutOf(const BuiltInModel& model) {
  return model.cut.defined() ? model.cut.item<double>() : 0;
}

LayeredModel EncodedLayers(const EncodedGraph& inputs) {
  const InputShape& shape = inputs.shape();
  return {.widest = std::max<int64_t>(std::llround(shape.values_a_node), shape.edge_width),
          .inputs = inputs};
}

// Each seed samples its own past as in training, with the key of the validation.
Inference TimedInference(const Graph& graph, const TrainConfig& config, const EncodedGraph& inputs,
                         const BuiltInModel& model, at::Device device) {
  constexpr int64_t kSeedsInABatch = 512;
  const auto outputs =
      [=, fanouts = config.fanouts,
       key = RandomKey{static_cast<uint64_t>(config.seed)}](std::span<const NodeId> nodes) {
        return model.network->forward(ToTensors(inputs.Sample(nodes, fanouts, key), device));
      };
  return ByBatch(graph, *model.network, outputs, kSeedsInABatch);
}

}  // namespace

torch::nn::Module& BuiltInModel::module() const {
  if (network) return *network;
  return *of_edges.ptr();
}

void RequireRoom(const TrainConfig& config) {
  constexpr int kCopies = 5;  // A weight, its gradient, Adam's two means, and the best so far.
  const double weights = ApproximateWeights(config);
  const double bytes = weights * sizeof(float) * kCopies;
  if (bytes <= static_cast<double>(MemoryLimit())) return;
  Fail(ErrorCode::kResourceExhausted, "this model has ", std::llround(weights),
       " weights and needs ", DescribeBytes(bytes), ", and ", DescribeMemoryLimit(),
       config.edges ? "; lower --dimensions, or pass --no-node-embeddings"
                    : "; lower --hidden, --heads or --layers");
}

BuiltInModel NewModel(const TrainConfig& config, at::Device device) {
  at::manual_seed(config.seed);
  BuiltInModel model;
  if (config.edges) {
    model.of_edges = NewEdgeModel(config);
    AddBuffers(config.edges->encoders(), model);
  } else {
    model.network = NewNetwork(config);
    if (config.inputs) AddBuffers(config.inputs->encoders(), model);
  }
  model.module().to(device);
  return model;
}

BuiltInModel LoadModel(const SavedRun& run, at::Device device) {
  BuiltInModel model = NewModel(run.config, device);
  Restore(run.weights, run.file, ParametersAndBuffers(model.module()));
  return model;
}

std::shared_ptr<const Task> TaskOf(const TrainConfig& config, const BuiltInModel& model) {
  return CutOf(model) == 0 ? config.task : Classification(config.label, CutOf(model));
}

std::string DescribeCut(const TrainConfig& config, const BuiltInModel& model) {
  if (CutOf(model) == 0) return "";
  const bool several = config.label.width > 1;
  const bool favours_first = !several && CutOf(model) > 0;
  const double log_odds = favours_first ? -CutOf(model) : CutOf(model);
  return Text(
      several ? "a class" : "the class " + Quoted(config.label.classes.at(favours_first ? 0 : 1)),
      " is predicted above the probability ", std::setprecision(4), 1 / (1 + std::exp(-log_odds)),
      ", a threshold chosen on the validation ", config.on_edges ? "edges" : "nodes");
}

AnswerRules AnswerRulesOf(const SavedRun& run, const BuiltInModel& model) {
  const auto rarer = run.notes.find(kRarerClassNote);
  return {TaskOf(run.config, model), DescribeCut(run.config, model),
          rarer != run.notes.end() ? rarer->second : ""};
}

LayeredModel PlainLayers(const Graph& graph, const TrainConfig& config) {
  const InputAdapter adapter(config, graph);
  const int64_t input = adapter.form() == FeatureForm::kDense ? config.features.width : 1;
  // A gap must be 0 in the model's scaling and not in this graph's, so the adapter fills it.
  GATQueryOptions query = QueryOptions(config);
  query.missing_value = std::numeric_limits<float>::quiet_NaN();
  return {
      .widest = std::max(input, config.edge_features.width), .query = query, .adapter = adapter};
}

bool IsLayerwise(const TrainConfig& config) {
  return !config.inputs || !config.inputs->shape().timed;
}

Inference InferenceOf(const Graph& graph, const TrainConfig& config, const BuiltInModel& model,
                      at::Device device) {
  if (config.inputs && !IsLayerwise(config)) {
    return TimedInference(graph, config, *config.inputs, model, device);
  }
  LayeredModel layers = config.inputs ? EncodedLayers(*config.inputs) : PlainLayers(graph, config);
  layers.layers = config.layers();
  layers.widest = std::max({layers.widest, config.HiddenWidth(), config.task->width()});
  layers.apply = LayersOf(model.network, device);
  const bool edge_inputs =
      config.inputs ? config.inputs->shape().edge_width > 0 : config.UsesEdgeFeatures();
  layers.light_edges = device.is_cpu() && !edge_inputs;
  return ByLayer(graph, std::move(layers));
}

}  // namespace gannet::internal
