#include "training/trainer/trainer.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "graph_engine/query/split_reader.h"
#include "training/explain/explain.h"
#include "training/inference/scoring.h"
#include "training/inputs/graph_statistics.h"
#include "training/inputs/node_lists.h"
#include "training/loop/overflow.h"
#include "training/run/module_state.h"
#include "training/settings/settings_table.h"
#include "training/tasks/labelled_nodes.h"
#include "training/trainer/builtin_model.h"
#include "training/trainer/edge_trainer.h"
#include "training/trainer/node_batches.h"
#include "training/trainer/own_graph.h"
#include "training/trainer/trials.h"

namespace gannet::internal {
namespace {

// A model that is right on every validation node would otherwise gain a little for ever.
constexpr double kLeastGain = 5e-4;
constexpr double kLeewayInRocAuc = 0.01;
constexpr int kMostLoaderThreads = 16;

// Which of the two things that can make an untrained model overflow it was.
std::string WhyUnstable(const Graph& graph, const TrainConfig& config) {
  constexpr float kLargestSaneFeature = 1e3;
  if (config.IsAuto()) return "its layers scale up what they are given; keep the layer norm";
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

TargetStream TrainingTargets(const Graph& graph, const TrainConfig& config) {
  if (config.edges) return TrainingEdgeTargets(config);
  return TargetsIn(graph, config.task, config.train_split);
}

std::vector<ColumnImportance> ImportanceOfColumns(const Graph& graph, const TrainConfig& config,
                                                  const BuiltInModel& model, at::Device device) {
  if (!HasValidation(graph, config)) return {};
  if (config.edges) return ImportanceForEdges(config, model, device);
  return NodeImportance({graph, config, model, *config.task, device}, "val");
}

void DescribeRun(const Graph& graph, const TrainConfig& config, FitOptions& options) {
  options.epochs = config.epochs;
  options.patience = config.patience;
  options.averaging = config.averaging;
  options.least_gain = config.IsAuto() ? kLeastGain : 0;
  if (config.IsAuto() && config.label.classes.size() == 2) options.leeway = kLeewayInRocAuc;
  options.loader.batch_size = config.batch_size;
  options.loader.seed = config.seed;
  if (options.loader.most_threads == 0) options.loader.most_threads = kMostLoaderThreads;
  options.adam = {config.learning_rate, config.weight_decay};
  options.run.settings = EncodeConfig(config);
  options.run.settings["graph_size"] = SizeOf(graph);
  options.run.notes["baselines"] = JsonText(Json(config.baselines));
  if (!config.init.empty()) options.run.notes["init"] = config.init;
  if (!options.run.folder.empty() && config.label.classes.size() == 2 && config.label.width == 1) {
    const std::vector<float> shares = ConstantOutput(*config.task, TrainingTargets(graph, config));
    options.run.notes[kRarerClassNote] = config.label.classes[shares[0] < shares[1] ? 0 : 1];
  }
  options.run.classes = config.label.classes;
  options.run.metrics = MetricsOf(config);
}

std::map<std::string, Score> FinalScores(const Graph& graph, const TrainConfig& config,
                                         const BuiltInModel& model, const Workers& workers,
                                         const std::filesystem::path& folder) {
  InferenceOptions options{.workers = workers};
  if (workers.rank() == 0 && !folder.empty()) options.scratch = folder;
  std::map<std::string, Array<NodeId>> splits = HeldOutSplits(graph, config);
  splits[config.train_split] = {};
  std::map<std::string, Score> scores =
      ScoreSplits(graph, *TaskOf(config, model),
                  InferenceOf(graph, config, model, workers.device()), splits, options);
  if (config.TrainsOnAllNodes()) return {{"train", scores[config.train_split]}};
  return scores;
}

}  // namespace

std::map<std::string, Array<NodeId>> HeldOutSplits(const Graph& graph, const TrainConfig& config,
                                                   const Log& log) {
  std::map<std::string, Array<NodeId>> splits;
  for (const char* split : {"val", "test"}) {
    if (config.TrainsOnAllNodes() || !HasLabels(graph, *config.task, split)) continue;
    Array<NodeId>& shared = splits[split] = NodesInBoth(graph, split, config.train_split);
    if (config.warm_start) {
      std::ranges::copy(TrainedNodesIn(graph, split, config.earlier_nodes),
                        std::back_inserter(shared));
      shared = Distinct(std::move(shared));
    }
    if (shared.empty()) continue;
    const char* or_earlier = config.warm_start ? ", or trained the earlier run" : "";
    if (std::ssize(shared) == SplitSize(graph, split)) {
      Fail(ErrorCode::kFailedPrecondition, "every node of split \"", split, "\" is in split \"",
           config.train_split, "\" too", or_earlier,
           "; import the graph with splits that are apart");
    }
    if (log) {
      log(Text("the ", split, " figures leave out ", shared.size(), " nodes that also train",
               or_earlier));
    }
  }
  return splits;
}

bool HasValidation(const Graph& graph, const TrainConfig& config) {
  if (config.edges) return !config.edges->links("val").empty();
  return HeldOutSplits(graph, config).contains("val");
}

int64_t TrainingExamples(const Graph& graph, const TrainConfig& config) {
  return config.edges ? std::ssize(config.edges->links("train"))
                      : SplitSize(graph, config.train_split);
}

namespace {

FitResult FitOnNodes(const Graph& graph, const TrainConfig& config, const BuiltInModel& model,
                     const Workers& workers, FitOptions options) {
  Require(!config.subgraph || EdgeDirection(graph) == "both" ||
              (workers.size() == 1 && IsOneWholeBatch(config, graph.info().nodes)),
          "on a directed graph, the subgraph of the recipe ", config.recipe,
          " depends on the rest of its batch; use one worker and one batch, or import the graph "
          "with --undirected");
  const Log log = workers.rank() == 0 ? options.run.log : Log();
  const std::map<std::string, Array<NodeId>> held_out = HeldOutSplits(graph, config, log);
  const bool one_batch = IsOneWholeBatch(config, TrainingExamples(graph, config));
  const NodeQuery query = one_batch ? PlainQuery(graph, config, workers.device())
                                    : QueryWithKeptFeatures(graph, config, workers);
  Splits splits{NodeBatches(graph, config, config.train_split, query)};
  std::function<Loss(const TensorBatch&)> loss = TaskLoss(*model.network, *config.task);
  if (config.consistency > 0) {
    const Consistency consistency(graph, config);
    splits.train = BatchesWithCompanions(graph, config, query, consistency);
    loss = [&model, consistency](const TensorBatch& batch) {
      return consistency.LossOf(*model.network, batch);
    };
  }
  if (held_out.contains("val")) {
    splits.validation = NodeBatches(graph, config, "val", query, held_out.at("val"));
  }

  if (one_batch) options.loader.threads = 0;
  options.run.before_first_save = [&] {
    WriteTrainingData(DescribeTrainingData(graph, config), options.run.folder);
  };
  try {
    return Fit(*model.network, splits, loss, workers, options);
  } catch (const UnstableModel& error) {
    throw Overflow(Text(error.what(), ", because ", WhyUnstable(graph, config)));
  }
}

}  // namespace

FitResult Train(const Graph& graph, const TrainConfig& config, const Workers& workers,
                FitOptions options) {
  RequireRoom(config);
  const Log log = workers.rank() == 0 ? options.run.log : Log();
  const BuiltInModel model = NewModel(config, workers.device());
  if (config.first_weights) RestoreLeadingParts(*config.first_weights, model.module());
  DescribeRun(graph, config, options);
  if (model.cut.defined()) {
    options.on_validation = [&](const Score& score) {
      model.cut.fill_(score.best_cut.value_or(0));
    };
  }
  if (!options.final_scores) {
    options.final_scores = [&] {
      if (const std::string note = DescribeCut(config, model); log && !note.empty()) log(note);
      if (config.edges) return FinalEdgeScores(config, model, workers);
      return FinalScores(graph, config, model, workers, options.run.folder);
    };
    options.importance = [&] {
      return ImportanceOfColumns(graph, config, model, workers.device());
    };
  }
  if (config.baselines) options.baselines = [&] { return Baselines(graph, config, workers, log); };
  if (config.edges) return FitOnEdges(config, model, workers, options);
  return FitOnNodes(graph, config, model, workers, options);
}

}  // namespace gannet::internal
