// `gannet eval` and `gannet predict`.
#include <csignal>

#include "base/files.h"
#include "cli/trainer/printing.h"
#include "cli/trainer/train.h"
#include "cli/trainer/worker.h"
#include "gannet/edge_predictor.h"
#include "gannet/task.h"
#include "training/distributed/launch_variables.h"

namespace gannet::cli {
namespace {

using internal::Require;

// Not even --force replaces a file that the connection to the graph needs.
void ProtectCredentials(const PredictionFiles& files, const ConnectOptions& connect) {
  for (const auto& output : {files.predictions, files.embeddings, files.attention}) {
    for (const auto& input :
         {connect.token_file, connect.tls_ca, connect.tls_cert, connect.tls_key}) {
      Require(output.empty() || !internal::IsSameFile(output, input), output.string(),
              " is needed to connect; choose another file");
    }
  }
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
  Require(internal::ReadLaunch().value_or(internal::Launch{}).size == 1,
          "predict runs in one process; start it without a launcher");
  ProtectCredentials(flags.files, flags.graph.connect);
  const Workers workers = JoinWorkers(flags);
  const Graph graph = OpenGraph(flags.graph, workers);
  const PredictorOptions options{.workers = workers, .log = LogLine};
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe is then an error, and no file is left unfinished.
  const EdgeQuestion& question = flags.question;
  if (EdgePredictor::Takes(flags.run)) {
    EdgePredictor::Load(flags.run, graph, options).Write(flags.files, question);
    return;
  }
  Require(question.top_k == 0 && question.pairs.empty() && !question.keep_known,
          "--top-k and --pairs are for a model of edges; train one with --task link");
  Predictor::Load(flags.run, graph, options).Write(flags.files);
}

}  // namespace gannet::cli
