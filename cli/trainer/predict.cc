// `gannet eval` and `gannet predict`.
#include <absl/strings/str_split.h>

#include <csignal>

#include "base/files.h"
#include "cli/trainer/printing.h"
#include "cli/trainer/train.h"
#include "cli/trainer/worker.h"
#include "datasets/import/pair_file.h"
#include "gannet/edge_predictor.h"
#include "gannet/task.h"
#include "graph_engine/query/find_node.h"

namespace gannet::cli {
namespace {

using internal::Require;

// Not even --force replaces a file that the command reads.
void ProtectInputs(const TrainFlags& flags) {
  const PredictionFiles& files = flags.files;
  for (const auto& output : {files.predictions, files.embeddings, files.attention}) {
    ProtectCredentials(output, flags.graph.connect);
    Require(output.empty() || !internal::IsSameFile(output, flags.nodes_file), output.string(),
            " lists the nodes; choose another file");
  }
}

// A word is one name if the graph has it, and otherwise a list with commas.
std::vector<NodeId> NodesToPredict(const TrainFlags& flags, const Graph& graph) {
  std::vector<std::string> names;
  for (const std::string& word : flags.nodes) {
    if (internal::FindNode(graph, word)) {
      names.push_back(word);
    } else {
      std::ranges::copy(std::vector<std::string>(absl::StrSplit(word, ',')),
                        std::back_inserter(names));
    }
  }
  if (!flags.nodes_file.empty()) names = internal::ReadNodeFile(flags.nodes_file, graph);
  const Array<NodeId> nodes = graph.Ids(names);
  graph.NodeTypes(nodes);  // Throws for an id that the graph lacks.
  return {nodes.begin(), nodes.end()};
}

void PredictAsWorker(const TrainFlags& flags, const GraphArgument& argument) {
  const Workers workers = JoinWorkers(flags);
  const Graph graph = OpenGraph(argument, workers);
  PredictorOptions options{.workers = workers, .log = workers.rank() == 0 ? LogLine : Log()};
  PredictionFiles files = flags.files;
  files.shared = true;
  if (!flags.nodes.empty() || !flags.nodes_file.empty()) {
    files.nodes = NodesToPredict(flags, graph);
    options.cache = WritableCache();
  }
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe is then an error, and no file is left unfinished.
  const EdgeQuestion& question = flags.question;
  if (EdgePredictor::Takes(flags.run)) {
    EdgePredictor::Load(flags.run, graph, options).Write(files, question);
    return;
  }
  Require(question.top_k == 0 && question.pairs.empty() && !question.keep_known,
          "--top-k and --pairs are for a model of edges; train one with --task link");
  Predictor::Load(flags.run, graph, options).Write(files);
}

void EvalEdges(const TrainFlags& flags, const EdgePredictor& predictor, const Workers& workers) {
  const std::string split = flags.split.empty() ? "test" : flags.split;
  std::vector<Link> negatives;
  if (!flags.negatives.empty()) negatives = predictor.ReadPairs(flags.negatives, split);
  const Score score = predictor.Evaluate(split, negatives);
  if (workers.rank() == 0)
    PrintEvaluation(flags, split, {score}, {predictor.task().metrics(), "edges"});
}

}  // namespace

void Eval(const TrainFlags& flags) {
  const Workers workers = JoinWorkers(flags);
  const Graph graph = OpenGraph(flags.graph, workers);
  const PredictorOptions options{.workers = workers, .log = LogLine};
  if (EdgePredictor::Takes(flags.run)) {
    EvalEdges(flags, EdgePredictor::LoadToEvaluate(flags.run, graph, options), workers);
    return;
  }
  Require(flags.negatives.empty(), "--negatives is for a model of links");
  const Predictor predictor = Predictor::Load(flags.run, graph, options);
  const std::string split = flags.split.empty() ? predictor.default_split() : flags.split;
  const Evaluation evaluation = predictor.Evaluate(split);
  if (workers.rank() == 0)
    PrintEvaluation(flags, split, evaluation, {predictor.task().metrics(), "nodes"});
}

void Predict(const TrainFlags& flags) {
  ProtectInputs(flags);
  const PredictionFiles& files = flags.files;
  Require(flags.workers <= 1 ||
              (files.predictions != "-" && files.embeddings != "-" && files.attention != "-"),
          "with --workers, the output goes to files, and not to standard output");
  OnWorkers(flags, [&](const GraphArgument& graph) { PredictAsWorker(flags, graph); });
}

}  // namespace gannet::cli
