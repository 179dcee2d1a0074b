#include "gannet/predictor.h"

#include <algorithm>

#include "base/files.h"
#include "gannet/loader.h"
#include "training/distributed/agreement.h"
#include "training/explain/explain.h"
#include "training/inference/batchwise.h"
#include "training/inference/model_layers.h"
#include "training/inference/prediction_writer.h"
#include "training/inference/scoring.h"
#include "training/inference/shared_pieces.h"
#include "training/inputs/node_lists.h"
#include "training/inputs/other_graph.h"
#include "training/inputs/run_splits.h"
#include "training/loop/stop_signals.h"
#include "training/run/module_state.h"
#include "training/tasks/builtin_tasks.h"
#include "training/tasks/target_column.h"
#include "training/trainer/builtin_model.h"
#include "training/trainer/own_graph.h"

namespace gannet {
namespace {

using internal::Fail;
using internal::LayerPiece;
using internal::Require;
using internal::Text;

PredictorOptions WithTask(PredictorOptions options, const Graph& graph) {
  if (options.task) return options;
  Require(std::ranges::count(graph.info().node_features, "label", &FeatureInfo::name) > 0,
          "this graph has no labels to name the classes, so give the Predictor a task");
  options.task = internal::NewTask(internal::kClassifyTask, graph.NodeFeatureInfo("label"));
  return options;
}

internal::LayeredModel OwnLayers(GraphModel& model, const GATQueryOptions& query,
                                 const Graph& graph, at::Device device) {
  Require(model.num_layers() > 0, "Predictor: the model has no block");
  Require(query.fanouts.empty() || query.strategy == Strategy::kUniform,
          "Predictor: a model that saw other than uniform samples would misread whole ",
          "neighbourhoods; give the Predictor a function that runs the query and the model");
  int64_t widest = 1;
  if (query.features) {
    const FeatureInfo& features = graph.NodeFeatureInfo(*query.features);
    const bool stored_sparse = features.kind == FeatureKind::kSparse;
    if (query.feature_form == FeatureForm::kDense || !stored_sparse) widest = features.width;
  }
  // A layer's bias or weight is as wide as its output.
  for (const auto& [name, tensor] : internal::ParametersAndBuffers(model)) {
    if (tensor.dim() > 0) widest = std::max(widest, tensor.size(-1));
  }
  const std::shared_ptr<GraphModel> borrowed(&model, [](GraphModel*) {});
  return {.layers = model.num_layers(),
          .widest = widest,
          .query = query,
          .adapter = internal::InputAdapter(query.feature_form),
          .apply = internal::LayersOf(borrowed, device)};
}

}  // namespace

struct Predictor::State {
  // The graph with the run's splits, and the inference over it.
  struct WithSplits {
    Graph graph;
    internal::Inference inference;
  };

  // Dividing the nodes anew takes a pass over them, which a few nodes' outputs must not wait for.
  WithSplits Divided() const {
    // A graph that is only to be scored need not have the target.
    if (!run || run->config.split_by.empty() ||
        !internal::TargetColumn::Find(graph, run->config.label.name)) {
      return {graph, inference};
    }
    const Graph divided = internal::SplitBy(run->config.split_by, graph, *run->config.task);
    return {divided, internal::InferenceOf(divided, run->config, model, options.workers.device())};
  }

  bool TrainedOnAllNodes() const { return run && run->config.TrainsOnAllNodes(); }

  // The nodes to leave out of the split's figures.
  Array<NodeId> TrainedNodesIn(const Graph& divided, const std::string& split) const {
    if (split == "train" || (own_graph && split == kAllNodes && !TrainedOnAllNodes())) return {};
    if (run && (!own_graph || run->config.warm_start)) {
      return internal::TrainedNodesIn(divided, split, RecordOfTraining(*run).trained_nodes);
    }
    if (run) return internal::NodesInBoth(divided, split, run->config.train_split);
    if (!divided.info().splits.contains("train")) return {};
    return internal::NodesInBoth(divided, split, "train");
  }

  static internal::TrainingData RecordOfTraining(const internal::SavedRun& saved) {
    std::optional<internal::TrainingData> data = internal::TrainingDataOf(saved);
    if (data) return std::move(*data);
    Fail(ErrorCode::kFailedPrecondition, "this is not the graph that the run was trained on, and ",
         saved.folder, " does not record which nodes that were; to add the record, run gannet ",
         "train with --resume on the run's own graph");
  }

  void CheckFiles(const PredictionFiles& files) const {
    Require(
        layers > 0 || (files.embeddings.empty() && files.attention.empty()),
        run ? "a node of this run's model has other embeddings and attention weights at each time, "
              "so they cannot be written"
            : "embeddings and attention weights need a GraphModel that is computed layer by layer");
    Require(layers > 1 || files.embeddings.empty(), "a model of one layer has no embeddings");
    if (run && !files.attention.empty()) {
      Require(run->config.HasAttention(),
              "--attention is for gat and gatv2, and this run's model is ", run->config.model);
    }
    Require(!files.nodes || files.split == kAllNodes, "give --split or the nodes, not both");
    internal::CheckOutputPaths(files, run ? run->folder : std::filesystem::path());
  }

  void Say(const std::string& line) const {
    if (options.log && options.workers.rank() == 0) options.log(line);
  }

  Graph graph;
  PredictorOptions options;  // With a task.
  internal::Inference inference;
  int64_t layers = 0;  // 0 unless the inference goes layer by layer.
  std::optional<internal::SavedRun> run;
  bool own_graph = true;
  internal::BuiltInModel model;  // That of the run.
  internal::AnswerRules answers{options.task};
};

Predictor::Predictor(State state) : state_(std::make_shared<State>(std::move(state))) {}

Predictor Predictor::Load(const std::filesystem::path& run, const Graph& graph,
                          const PredictorOptions& options) {
  internal::SavedRun saved = internal::ReadRun(run, options.log, options.task);
  const internal::TrainConfig& config = saved.config;
  Require(!config.on_edges, run,
          " holds a model of edges or embeddings; load it with EdgePredictor");
  const at::Device device = options.workers.device();
  State state{.graph = graph, .options = options};
  state.own_graph = internal::IsOwnGraph(saved, graph, options.workers);
  internal::ReadInputsOf(graph, saved, options.cache);
  state.model = internal::LoadModel(saved, device);
  state.answers = internal::AnswerRulesOf(saved, state.model);
  state.options.task = state.answers.task;
  state.layers = internal::IsLayerwise(config) ? config.layers() : 0;
  state.inference = internal::InferenceOf(graph, config, state.model, device);
  if (!state.own_graph) internal::CheckOtherGraph(graph, config, internal::TrainingDataOf(saved));
  saved.weights.clear();  // The model has them.
  state.run = std::move(saved);
  return Predictor(std::move(state));
}

Predictor::Predictor(GraphModel& model, const Graph& graph, const GATQueryOptions& query,
                     const PredictorOptions& options)
    : Predictor(
          State{graph, WithTask(options, graph),
                internal::ByLayer(graph, OwnLayers(model, query, graph, options.workers.device())),
                model.num_layers()}) {}

Predictor::Predictor(torch::nn::Module& model, const Graph& graph, OutputFunction outputs,
                     const PredictorOptions& options)
    : Predictor(State{graph, WithTask(options, graph),
                      internal::ByBatch(graph, model, std::move(outputs), options.batch_size)}) {
  internal::RequireInRange("Predictor: the batch size", options.batch_size, 1, INT32_MAX);
}

at::Tensor Predictor::Outputs(std::span<const NodeId> nodes) const {
  const Array<NodeId> distinct = internal::Distinct({nodes.begin(), nodes.end()});
  Array<float> values;
  state_->inference({.nodes = distinct}, [&](const LayerPiece& piece) {
    if (!piece.last) return;
    internal::RequireTaskWidth(piece, task());
    values.insert(values.end(), piece.output.values.begin(), piece.output.values.end());
  });
  return ToTensor(std::move(values))
      .view({std::ssize(distinct), task().width()})
      .index_select(0, internal::PlacesIn(distinct, {nodes.begin(), nodes.end()}));
}

Explanation Predictor::Explain(NodeId node, const std::string& answer) const {
  const State& state = *state_;
  if (!state.run)
    Fail(ErrorCode::kInvalidArgument, "Explain is for a predictor from Predictor::Load");
  return internal::ExplainNode(
      {state.graph, state.run->config, state.model, task(), state.options.workers.device()}, node,
      answer);
}

void Predictor::Write(const PredictionFiles& files) const {
  const State& state = *state_;
  // Attention weights come from every layer, and only the last one's pieces are passed on.
  const bool shared = files.shared && files.attention.empty();
  if (!shared && state.options.workers.rank() != 0) return;
  const Workers workers = shared ? state.options.workers : state.options.workers.Alone();
  const auto [graph, inference] =
      files.split == kAllNodes ? State::WithSplits{state.graph, state.inference} : state.Divided();
  internal::InferenceOptions options{.splits = {files.split},
                                     .attention = !files.attention.empty(),
                                     .embeddings = !files.embeddings.empty(),
                                     .workers = workers};
  Array<NodeId> distinct;
  if (files.nodes)
    options.nodes = distinct = internal::Distinct({files.nodes->begin(), files.nodes->end()});

  const internal::StopSignals signals;  // So that the unfinished files are removed.
  std::shared_ptr<const Task> answering;
  std::optional<internal::PredictionWriter> writer;
  workers.FromFirst([&] {
    state.CheckFiles(files);
    answering = internal::TaskForFiles(state.answers, files, state.options.log);
    writer.emplace(files, graph, *answering, state.options.log);
    // Beside the output, since the folder for temporary files is often in memory.
    if (files.predictions != "-")
      options.scratch = internal::Resolve(files.predictions).parent_path();
    return "";
  });
  int64_t layer = -1;
  InferTogether(inference, options, [&](const LayerPiece& piece) {
    if (signals.received() != 0) Fail(ErrorCode::kUnavailable, internal::kStopped);
    if (state.layers > 0 && !files.nodes && piece.layer > layer) {
      layer = piece.layer;
      state.Say(Text("layer ", layer + 1, " of ", state.layers));
    }
    if (piece.last) internal::RequireTaskWidth(piece, task());
    if (writer) writer->Add(piece);
  });
  if (writer) writer->Finish();
  const int64_t count =
      files.nodes ? std::ssize(distinct) : internal::SplitSize(graph, files.split);
  state.Say(Text("wrote predictions for ", count, count == 1 ? " node to " : " nodes to ",
                 files.predictions.string()));
}

Evaluation Predictor::Evaluate(const std::string& split) const {
  const State& state = *state_;
  const State::WithSplits divided = state.Divided();
  internal::RequireSameGraph(state.options.workers, divided.graph);
  const auto score_without = [&](const Array<NodeId>& left_out) {
    return internal::ScoreSplits(divided.graph, task(), divided.inference, {{split, left_out}},
                                 {.workers = state.options.workers})[split];
  };
  const Array<NodeId> trained = state.TrainedNodesIn(divided.graph, split);
  const bool others = std::ssize(trained) < internal::SplitSize(divided.graph, split);
  Evaluation evaluation{.score = others ? score_without(trained) : Score(),
                        .left_out = std::ssize(trained)};
  if (evaluation.score.count == 0 && state.TrainedOnAllNodes()) {
    evaluation = {.score = score_without({}), .on_training_nodes = true};
  }
  if (evaluation.score.count == 0) {
    Fail(ErrorCode::kFailedPrecondition, "split \"", split, "\" has no labelled node",
         trained.empty() ? "" : " that the run did not train on");
  }
  return evaluation;
}

std::string Predictor::default_split() const {
  return std::string(state_->TrainedOnAllNodes() ? kAllNodes : "test");
}

const Task& Predictor::task() const { return *state_->options.task; }

}  // namespace gannet
