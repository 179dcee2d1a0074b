#include "training/trainer/trainer.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "graph_engine/query/split_reader.h"
#include "training/inference/scoring.h"
#include "training/loop/overflow.h"
#include "training/settings/settings_table.h"
#include "training/tasks/labelled_nodes.h"
#include "training/trainer/builtin_model.h"
#include "training/trainer/node_batches.h"
#include "training/trainer/own_graph.h"

namespace gannet::internal {
namespace {

// For the validation and the test split, if they have labels: the nodes that also train.
std::map<std::string, Array<NodeId>> HeldOutSplits(const Graph& graph, const TrainConfig& config,
                                                   const Log& log) {
  std::map<std::string, Array<NodeId>> splits;
  for (const char* split : {"val", "test"}) {
    if (config.TrainsOnAllNodes() || !HasLabels(graph, *config.task, split)) continue;
    const Array<NodeId>& shared = splits[split] = NodesInBoth(graph, split, config.train_split);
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
  Splits splits{NodeBatches(graph, config, config.train_split, device)};
  if (scored.contains("val"))
    splits.validation = NodeBatches(graph, config, "val", device, scored["val"]);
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
  options.run.metrics = config.task->metrics();
  options.run.before_first_save = [&] {
    WriteTrainingData(DescribeTrainingData(graph, config), options.run.folder);
  };
  options.final_scores = [&] {
    InferenceOptions inference{.workers = workers};
    if (workers.rank() == 0 && !options.run.folder.empty()) inference.scratch = options.run.folder;
    const Inference by_layer = ByLayer(graph, LayersOn(graph, config, model, device));
    auto scores = ScoreSplits(graph, *config.task, by_layer, scored, inference);
    if (config.TrainsOnAllNodes()) return decltype(scores){{"train", scores[config.train_split]}};
    return scores;
  };
  try {
    return Fit(*model, splits, TaskLoss(model, *config.task), workers, options);
  } catch (const UnstableModel& error) {
    throw Overflow(Text(error.what(), ", because ", WhyUnstable(graph, config)));
  }
}

}  // namespace gannet::internal
