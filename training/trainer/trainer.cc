#include "training/trainer/trainer.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/fail.h"
#include "base/memory_limit.h"
#include "gannet/gnn.h"
#include "graph_engine/query/split_reader.h"
#include "training/distributed/agreement.h"
#include "training/inference/scoring.h"
#include "training/inputs/input_adapter.h"
#include "training/inputs/other_graph.h"
#include "training/loop/overflow.h"
#include "training/run/module_state.h"

namespace gannet::internal {
namespace {

Gnn NewModel(const TrainConfig& config, at::Device device) {
  static const std::map<std::string, LayerKind> kKinds{{"gat", LayerKind::kGat},
                                                       {"gatv2", LayerKind::kGatV2},
                                                       {"gcn", LayerKind::kGcn},
                                                       {"sage", LayerKind::kSage}};
  at::manual_seed(config.seed);
  Gnn model(GnnOptions{.kind = kKinds.at(config.model),
                       .in_features = config.features.width,
                       .classes = std::ssize(config.label.classes),
                       .layers = config.layers(),
                       .hidden = config.hidden,
                       .heads = config.heads,
                       .edge_features = config.UsesEdgeFeatures() ? config.edge_features.width : 0,
                       .layer_norm = config.layer_norm,
                       .residual = config.residual,
                       .dropout = {config.dropout, config.dropout, config.value_dropout},
                       .sampled = config.Sampled()});
  model->to(device);
  return model;
}

void RequireRoom(const TrainConfig& config) {
  constexpr int kCopies = 5;  // A weight, its gradient, Adam's two means, and the best so far.
  const double bytes = config.ApproximateWeights() * sizeof(float) * kCopies;
  if (bytes <= static_cast<double>(MemoryLimit())) return;
  Fail(ErrorCode::kResourceExhausted, "this model has ", std::llround(config.ApproximateWeights()),
       " weights and needs ", DescribeBytes(bytes), ", and ", DescribeMemoryLimit(),
       "; lower --hidden, --heads or --layers");
}

Gnn LoadModel(const SavedRun& run, at::Device device) {
  Gnn model = NewModel(run.config, device);
  Restore(run.weights, run.file, ParametersAndBuffers(*model));
  return model;
}

auto LossOf(Gnn& model) {
  return [&](const TensorBatch& batch) { return ClassLoss(model->forward(batch), batch.labels); };
}

// Then a worker's share is the same at every step.
bool IsOneWholeBatch(const TrainConfig& config, int64_t nodes) {
  return !config.Sampled() && (config.batch_size == 0 || config.batch_size >= nodes);
}

Examples<TensorBatch> FetchedOnce(const Examples<TensorBatch>& examples) {
  struct Kept {
    std::mutex mutex;
    std::optional<TensorBatch> batch;
  };
  return {examples.count,
          [examples, kept = std::make_shared<Kept>()](std::span<const int64_t> positions,
                                                      const RandomKey& key) {
            const std::lock_guard lock(kept->mutex);
            if (!kept->batch) kept->batch = examples.query(positions, key);
            kept->batch->key = key;
            return *kept->batch;
          },
          examples.graph};
}

Examples<TensorBatch> Nodes(const Graph& graph, const TrainConfig& config, const Gnn& model,
                            const std::string& split, at::Device device,
                            Array<NodeId> hidden = {}) {
  GATQueryOptions options{.features = config.features.name,
                          .label = config.label.name,
                          .hops = static_cast<int>(config.layers()),
                          .shape = config.subgraph ? BatchShape::kSubGraph : BatchShape::kBlocks,
                          .degrees = model->options().NeedsDegrees(),
                          .pad = false};
  if (config.Sampled()) options.fanouts = config.fanouts;
  if (config.UsesEdgeFeatures()) options.edge_features = config.edge_features.name;
  const GATQuery query(graph, options);
  const Examples<TensorBatch> examples =
      NodeExamples(graph, split,
                   [query, device, hidden = std::move(hidden)](std::span<const NodeId> seeds,
                                                               const RandomKey& key) {
                     Batch batch = query(seeds, key);
                     HideLabels(hidden, seeds, batch.labels);
                     return ToTensors(std::move(batch), device);
                   });
  return IsOneWholeBatch(config, examples.count) ? FetchedOnce(examples) : examples;
}

template <class T>
Array<T> OnHost(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.cpu().contiguous();
  return Array<T>(plain.const_data_ptr<T>(), plain.const_data_ptr<T>() + plain.numel());
}

LayerFunction LayersOf(Gnn model, at::Device device) {
  model->eval();
  return [model, device](int64_t layer, Batch batch, bool attention) mutable {
    const at::NoGradGuard no_grad;
    const TensorBatch tensors = ToTensors(std::move(batch), device);
    AttentionWeights weights;
    const at::Tensor values =
        model->Layer(layer, tensors.features, tensors.Layer(0, 1), attention ? &weights : nullptr);
    LayerOutput output{values.size(1), OnHost<float>(values)};
    if (attention) {
      output.attention = {OnHost<int32_t>(weights.rows), OnHost<int32_t>(weights.columns),
                          weights.weights.size(1), OnHost<float>(weights.weights)};
    }
    return output;
  };
}

std::string SizeOf(const Graph& graph) {
  return Text(graph.info().nodes, " nodes, ", graph.info().edges, " edges");
}

// For the validation and the test split, if they have labels: the nodes that also train.
std::map<std::string, Array<NodeId>> HeldOutSplits(const Graph& graph, const TrainConfig& config,
                                                   const Log& log) {
  std::map<std::string, Array<NodeId>> splits;
  for (const char* split : {"val", "test"}) {
    if (config.TrainsOnAllNodes() || !HasLabels(graph, split)) continue;
    const Array<NodeId>& shared = splits[split] = TrainedNodesIn(graph, split, config);
    if (shared.empty()) continue;
    if (std::ssize(shared) == SplitSize(graph, split)) {
      Fail(ErrorCode::kFailedPrecondition, "every node of split \"", split, "\" is in split \"",
           config.train_split, "\" too; import the graph with splits that are apart");
    }
    if (log)
      log(Text("the ", split, " figures leave out ", shared.size(), " nodes that also train"));
  }
  return splits;
}

// Which of the two things that can make an untrained model overflow it was.
std::string WhyUnstable(const Graph& graph, const TrainConfig& config) {
  constexpr float kLargestSaneFeature = 1e3;
  SplitReader reader(graph, config.train_split, 1024);
  reader.Next();
  SparseRows rows;
  graph.ReadNodeFeatures(reader.nodes(), {{config.features.name, &rows}});
  float largest = 0;
  for (const float value : rows.Values<float>()) largest = std::max(largest, std::abs(value));
  if (largest > kLargestSaneFeature || config.dropout == 0) {
    return Text("the features reach ", largest, "; import the graph with --normalize column");
  }
  return Text("a dropout of ", config.dropout, " scales up what it keeps in each of ",
              config.layers(), " layers; lower --dropout or --layers, or add --layer-norm");
}

// A stored run without a fingerprint knows its graph by its size, and by the validation loss that
// its best weights had.
bool RepeatsItsValidation(const SavedRun& run, const Graph& graph, const Workers& workers) {
  const TrainConfig& config = run.config;
  const auto has = [&](const char* name, const std::string& value) {
    return run.settings.contains(name) && run.settings.at(name) == value;
  };
  FeatureInfo features = graph.NodeFeatureInfo(config.features.name);
  features.columns.clear();
  if (!has("graph_size", SizeOf(graph)) || features != config.features ||
      std::ranges::count(graph.info().node_features, config.label) == 0 ||
      !HasLabels(graph, config.train_split) ||
      !has("training_examples", Text(SplitSize(graph, config.train_split)))) {
    return false;
  }
  const int64_t kept = run.progress.kept_epoch;
  if (kept < 1 || kept > std::ssize(run.progress.epochs)) return true;
  const std::optional<Score>& recorded = run.progress.epochs[kept - 1].validation;
  if (!recorded || !HasLabels(graph, "val")) return false;
  Gnn model = LoadModel(run, workers.device());
  const Score score = Evaluate(*model, Nodes(graph, config, model, "val", workers.device()),
                               LossOf(model), workers, {config.batch_size, config.seed});
  return std::abs(score.loss - recorded->loss) <= 1e-6 + 1e-4 * recorded->loss;
}

std::optional<TrainingData> TrainingDataOf(const SavedRun& run) {
  const auto fingerprint = run.settings.find(kFingerprintSetting);
  if (fingerprint == run.settings.end()) return std::nullopt;
  return ReadTrainingData(run.folder, fingerprint->second);
}

}  // namespace

FitResult Train(const Graph& graph, const TrainConfig& config, const Workers& workers,
                FitOptions options) {
  RequireRoom(config);
  Require(!config.subgraph || EdgeDirection(graph) == "both" ||
              (workers.size() == 1 && IsOneWholeBatch(config, graph.info().nodes)),
          "on a directed graph, the subgraph of the recipe ", config.recipe,
          " depends on the rest of its batch; use one worker and one batch, or import the graph "
          "with --undirected");
  const at::Device device = workers.device();
  Gnn model = NewModel(config, device);
  std::map<std::string, Array<NodeId>> scored =
      HeldOutSplits(graph, config, workers.rank() == 0 ? options.run.log : Log());
  Splits splits{Nodes(graph, config, model, config.train_split, device)};
  if (scored.contains("val"))
    splits.validation = Nodes(graph, config, model, "val", device, scored["val"]);
  scored[config.train_split] = {};

  options.epochs = config.epochs;
  options.patience = config.patience;
  options.loader.batch_size = config.batch_size;
  options.loader.seed = config.seed;
  if (IsOneWholeBatch(config, splits.train.count)) options.loader.threads = 0;
  options.adam = {config.learning_rate, config.weight_decay};
  options.run.settings = EncodeConfig(config);
  options.run.settings["graph_size"] = SizeOf(graph);
  options.run.classes = config.label.classes;
  options.run.before_first_save = [&] {
    WriteTrainingData(DescribeTrainingData(graph, config), options.run.folder);
  };
  options.final_scores = [&] {
    InferenceOptions inference{.workers = workers};
    if (workers.rank() == 0 && !options.run.folder.empty()) inference.scratch = options.run.folder;
    auto scores = ScoreSplits(graph, config, LayersOf(model, device), scored, inference);
    if (config.TrainsOnAllNodes()) return decltype(scores){{"train", scores[config.train_split]}};
    return scores;
  };
  try {
    return Fit(*model, splits, LossOf(model), workers, options);
  } catch (const UnstableModel& error) {
    throw Overflow(Text(error.what(), ", because ", WhyUnstable(graph, config)));
  }
}

bool IsOwnGraph(const SavedRun& run, const Graph& graph, const Workers& workers) {
  RequireSameGraph(workers, graph);
  const auto fingerprint = run.settings.find(kFingerprintSetting);
  if (fingerprint == run.settings.end()) return RepeatsItsValidation(run, graph, workers);
  return fingerprint->second == graph.Fingerprint();
}

LayerFunction LoadLayers(const SavedRun& run, const Graph& graph, const Workers& workers) {
  const InputAdapter checks_the_columns(run.config, graph);
  if (!IsOwnGraph(run, graph, workers)) CheckOtherGraph(graph, run.config, TrainingDataOf(run));
  return LayersOf(LoadModel(run, workers.device()), workers.device());
}

Evaluation EvaluateRun(const SavedRun& run, const Graph& graph, const std::string& split,
                       const Workers& workers) {
  const TrainConfig& config = run.config;
  const LayerFunction layers = LoadLayers(run, graph, workers);
  const auto score_without = [&](const Array<NodeId>& hidden) {
    return ScoreSplits(graph, config, layers, {{split, hidden}}, {.workers = workers})[split];
  };

  Array<NodeId> trained;
  if (IsOwnGraph(run, graph, workers)) {
    const bool held_out = split != "train" && (split != kAllNodes || config.TrainsOnAllNodes());
    if (held_out) trained = TrainedNodesIn(graph, split, config);
  } else if (split != "train") {
    const std::optional<TrainingData> data = TrainingDataOf(run);
    if (!data) {
      Fail(ErrorCode::kFailedPrecondition,
           "this is not the graph that the run was trained on, and ", run.folder,
           " does not record which nodes that were; to add the record, run gannet train ",
           "with --resume on the run's own graph");
    }
    trained = TrainedNodesIn(graph, split, *data);
  }

  const bool others = std::ssize(trained) < SplitSize(graph, split);
  Evaluation evaluation{.score = others ? score_without(trained) : Score(),
                        .left_out = std::ssize(trained)};
  if (evaluation.score.count == 0 && config.TrainsOnAllNodes()) {
    evaluation = {.score = score_without({}), .on_training_nodes = true};
  }
  if (evaluation.score.count == 0) {
    Fail(ErrorCode::kFailedPrecondition, "split \"", split, "\" has no labelled node",
         trained.empty() ? "" : " that the run did not train on");
  }
  return evaluation;
}

}  // namespace gannet::internal
