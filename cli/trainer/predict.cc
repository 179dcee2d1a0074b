// `gannet eval` and `gannet predict`.
#include <csignal>

#include "base/files.h"
#include "cli/trainer/printing.h"
#include "cli/trainer/train.h"
#include "cli/trainer/worker.h"
#include "gannet/task.h"
#include "training/distributed/launch_variables.h"

namespace gannet::cli {
namespace {

using internal::Require;

Predictor LoadPredictor(const TrainFlags& flags, const Workers& workers) {
  return Predictor::Load(flags.run, OpenGraph(flags.graph, workers),
                         {.workers = workers, .log = LogLine});
}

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

}  // namespace

void Eval(const TrainFlags& flags) {
  const Workers workers = JoinWorkers(flags);
  const Predictor predictor = LoadPredictor(flags, workers);
  const std::string split = flags.split.empty() ? predictor.default_split() : flags.split;
  const Evaluation evaluation = predictor.Evaluate(split);
  if (workers.rank() == 0) PrintEvaluation(flags, split, evaluation, predictor.task().metrics());
}

void Predict(const TrainFlags& flags) {
  Require(internal::ReadLaunch().value_or(internal::Launch{}).size == 1,
          "predict runs in one process; start it without a launcher");
  ProtectCredentials(flags.files, flags.graph.connect);
  const Predictor predictor = LoadPredictor(flags, JoinWorkers(flags));
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe is then an error, and no file is left unfinished.
  predictor.Write(flags.files);
}

}  // namespace gannet::cli
