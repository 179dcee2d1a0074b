#include "benchmarks/training/default_models.h"

#include "base/fail.h"
#include "benchmarks/training/steps.h"
#include "gannet/task.h"
#include "training/inference/model_layers.h"
#include "training/settings/configure.h"
#include "training/trainer/builtin_model.h"
#include "training/trainer/node_query.h"

namespace gannet {
namespace {

using internal::Json;
using internal::Text;
using internal::ToArray;
using internal::TrainConfig;
using Path = std::filesystem::path;

TrainConfig FirstChoice(const Graph& graph, const Json& flags = Json::object()) {
  return internal::CandidatesFor(flags, graph, {}).configs.at(0);
}

TrainConfig ForLinks(const Graph& graph) { return FirstChoice(graph, {{"task", "link"}}); }

int64_t WeightsOf(const TrainConfig& config) {
  int64_t weights = 0;
  for (const at::Tensor& tensor : internal::NewModel(config, at::kCPU).module().parameters()) {
    weights += tensor.numel();
  }
  return weights;
}

}  // namespace

Json DeepStep(const Path& graph, int threads) {
  const Workers workers = Workers::Join({.threads = threads});
  const Graph opened = Graph::Open(graph, {threads});
  const TrainConfig config = FirstChoice(opened);
  Json result = TimeSteps(opened, config, workers, /*steps=*/80, /*warm_up=*/20);
  result["work"]["weights"] = WeightsOf(config);
  return result;
}

Json LinkStep(const Path& graph, int threads) {
  const Workers workers = Workers::Join({.threads = threads});
  const Graph opened = Graph::Open(graph, {threads});
  return TimeSteps(opened, ForLinks(opened), workers, /*steps=*/40, /*warm_up=*/10);
}

void ExportDeepStep(const Path& graph, const Path& folder) {
  const Graph opened = Graph::Open(graph);
  const TrainConfig config = FirstChoice(opened);
  const Array<NodeId> seeds = opened.Nodes("train");
  const TensorBatch batch = internal::PlainQuery(opened, config, at::kCPU)(seeds, {});
  const int64_t nodes = batch.adjacencies.front().num_columns();
  const auto* inputs = std::get_if<at::Tensor>(&batch.features);
  internal::Require(inputs != nullptr && !config.Sampled(), "this graph gets another model");
  WriteRaw(folder / "inputs.f32", ToArray<float>(inputs->slice(0, 0, nodes)));
  WriteRaw(folder / "degrees.i64", ToArray<int64_t>(batch.degrees.slice(0, 0, nodes)));
  WriteRaw(folder / "labels.i64", ToArray<int64_t>(config.task->Targets(opened)(seeds)));
  for (size_t layer = 0; layer < batch.adjacencies.size(); ++layer) {
    const Adjacency& block = batch.adjacencies[layer];
    WriteRaw(folder / Text("offsets-", layer, ".i64"), ToArray<int64_t>(block.offsets()));
    WriteRaw(folder / Text("columns-", layer, ".i64"), ToArray<int64_t>(block.columns()));
  }
  const Json model{{"layers", config.layers()},
                   {"heads", config.heads},
                   {"width", config.HiddenWidth()},
                   {"outputs", config.task->width()},
                   {"dropout", config.dropout},
                   {"typical_degree", config.inputs->shape().degree},
                   {"learning_rate", config.learning_rate}};
  internal::PublishFile(folder / "model.json", model.dump());
}

void ExportLinkStep(const Path& graph, const Path& folder) {
  const TrainConfig config = ForLinks(Graph::Open(graph));
  internal::Require(!config.node_embeddings && config.Sampled(), "this graph gets another model");
  const Json model{{"dropout", config.input_dropout},
                   {"dimensions", config.dimensions},
                   {"fanouts", config.fanouts},
                   {"batch_size", config.batch_size},
                   {"temperature", config.temperature},
                   {"negatives", config.sampled_negatives},
                   {"learning_rate", config.learning_rate}};
  internal::PublishFile(folder / "model.json", model.dump());
}

}  // namespace gannet
