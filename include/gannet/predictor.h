#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gannet/explanation.h"
#include "gannet/gat_query.h"
#include "gannet/score.h"
#include "gannet/workers.h"

namespace torch::nn {
class Module;
}  // namespace torch::nn

// Outputs, scores and files of predictions, from a saved run or from a model of your own.
//
//   const auto predictor = gannet::Predictor::Load("runs/cora", graph);
//   predictor.Write({.predictions = "classes.csv"});
//   const gannet::Score score = predictor.Evaluate("test").score;
namespace gannet {

class GraphModel;
class Task;

struct PredictorOptions {
  // The model is on their device. They share the work of Evaluate, so all must call that.
  Workers workers;
  // The default is a saved run's own task, and otherwise Classification of the graph's "label". To
  // use your own model on another graph, give the task for the graph that it was trained on.
  std::shared_ptr<const Task> task;
  int64_t batch_size = 1024;  // Of the calls of an OutputFunction.
  Log log;
  // On a directed graph, the recipe `auto` starts by listing the edges that lead to each node. With
  // a folder here, Load keeps that list for the next process.
  std::filesystem::path cache;
};

// kByEnding is JSON Lines for .jsonl, .ndjson and .json, Parquet for .parquet, and otherwise CSV.
enum class TableFormat : uint8_t { kByEnding, kCsv, kJsonLines, kParquet };

// docs/predict.md lists the files' columns. The path "-" is standard output.
struct PredictionFiles {
  std::filesystem::path predictions;
  // Both are optional, and need a model that is computed layer by layer.
  std::filesystem::path embeddings;  // The last block's inputs.
  std::filesystem::path attention;
  std::string split = std::string(kAllNodes);  // Whose nodes get predictions and embeddings.
  TableFormat format = TableFormat::kByEnding;
  std::vector<std::string> omit;  // Keys of the task's fields to leave out: "probabilities".
  bool replace = false;           // Otherwise a file that exists is an error.

  std::optional<std::vector<NodeId>> nodes;  // In place of a split: these, in this order.
  // A class, or else "value" or "score". The predictions are then sorted by it, the highest first.
  std::string rank;
  // The probability from which that class is the answer, in place of the run's own cut.
  std::optional<double> threshold;
  bool shared = false;  // Every worker calls Write, and they share the work.
};

struct Evaluation {
  Score score;
  int64_t left_out = 0;            // The split's nodes that the model trained on.
  bool on_training_nodes = false;  // There were no others, since the run trained on every label.
};

// Copies share the model. Outputs and Explain may be called from many threads at once; with an
// OutputFunction, that must allow it too.
class Predictor {
 public:
  // The best model in a folder of `gannet train`, computed layer by layer. The graph may be another
  // than the run's own, and this throws kFailedPrecondition if the model would misread it.
  static Predictor Load(const std::filesystem::path& run, const Graph& graph,
                        const PredictorOptions& options = {});

  // Your model, with the options of the GATQuery that it was trained on. Each layer is computed
  // once for each node, over the whole neighbourhood, so the time is linear in the edges. A query
  // that samples other than uniformly is refused: give an OutputFunction for it. The model must
  // outlive the predictor.
  Predictor(GraphModel& model, const Graph& graph, const GATQueryOptions& query,
            const PredictorOptions& options = {});

  // Any model and any query. `outputs` gives exactly a row for each node, and is called with the
  // model in evaluation mode and without gradients. The model must outlive the predictor.
  using OutputFunction = std::function<at::Tensor(std::span<const NodeId> nodes)>;
  Predictor(torch::nn::Module& model, const Graph& graph, OutputFunction outputs,
            const PredictorOptions& options = {});

  // A row for each of these nodes, in their order, on the CPU. For classes these are logits.
  // The time depends on the nodes' neighbourhoods, and not on the size of the graph.
  at::Tensor Outputs(std::span<const NodeId> nodes) const;

  // What moved a node's prediction towards the class `answer`, by default the predicted one. For a
  // predictor from Load.
  Explanation Explain(NodeId node, const std::string& answer = "") const;

  // Each file appears whole or not at all. Only worker 0 writes.
  void Write(const PredictionFiles& files) const;

  // Leaves out the nodes that the model trained on, except for the split "train", and for "all" on
  // the model's own graph. Your own model is taken to have trained on this graph's split "train".
  Evaluation Evaluate(const std::string& split) const;

  // "test", or "all" for a run that trained on every label.
  std::string default_split() const;
  const Task& task() const;

 private:
  struct State;
  explicit Predictor(State state);

  std::shared_ptr<const State> state_;
};

}  // namespace gannet
