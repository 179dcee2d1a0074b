// `gannet-train`: the commands of `gannet` that need LibTorch.

#include <algorithm>
#include <span>

#include "cli/common/command_line.h"
#include "cli/common/doctor.h"
#include "cli/common/trainer_commands.h"
#include "cli/trainer/train.h"
#include "training/doctor/libtorch_check.h"
#include "training/settings/config.h"

namespace gannet::cli {
namespace {

constexpr int kMostLocalProcesses = 256;

CLI::App& AddCommand(CLI::App& app, std::string_view name) {
  const TrainCommand& command = *std::ranges::find(kTrainCommands, name, &TrainCommand::name);
  return *app.add_subcommand(command.name, command.help);
}

CLI::Validator OneOf(std::span<const std::string_view> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

void AddCommon(CLI::App& command, TrainFlags& flags) {
  AddGraph(command, flags.graph);
  command.add_option("--device", flags.device, "Where to compute")
      ->check(CLI::IsMember({"cpu", "cuda"}))
      ->capture_default_str();
  command
      .add_option("--threads", flags.threads, "Of each worker (default: its share of the cores)")
      ->transform(Integer(1, 1024));
}

void AddRun(CLI::App& command, TrainFlags& flags) {
  command.add_option("RUN", flags.run, "The folder that train -o wrote")->required();
}

void AddJson(CLI::App& command, TrainFlags& flags) {
  command.add_flag("--json", flags.json, "Print the result as one line of JSON");
}

// --NAME and --no-NAME. Bound directly, CLI11 would make it false when neither is given.
void AddSwitch(CLI::App& command, const std::string& name, std::optional<bool>& value,
               const char* help) {
  command.add_flag_function(
      "--" + name + ",!--no-" + name, [&](int64_t count) { value = count > 0; }, help);
}

void AddModel(CLI::App& train, ModelFlags& flags) {
  const CLI::Validator positive = Integer(1, INT32_MAX);
  train.option_defaults()->group("Model (the recipe gives the defaults)");
  train.add_option("--recipe", flags.recipe, "Default: paper, small or large, to suit the graph")
      ->check(OneOf(internal::kRecipes));
  train.add_option("--model", flags.model, "Default: gat")->check(OneOf(internal::kModels));
  train.add_option("--layers", flags.layers)->transform(Integer(1, 64));
  train
      .add_option("--hidden", flags.hidden, "The width of a hidden layer, or of each of its heads")
      ->transform(Integer(1, 65536));
  train.add_option("--heads", flags.heads, "Of a hidden layer")->transform(Integer(1, 65536));
  AddSwitch(train, "layer-norm", flags.layer_norm, "Before each activation");
  AddSwitch(train, "residual", flags.residual, "Add a projection of each node's input");
  AddSwitch(train, "edge-features", flags.edge_features,
            "Attend to them (default: if the graph has them)");
  train.add_option("--dropout", flags.dropout);
  train.add_option("--epochs", flags.epochs, "At most")->transform(positive);
  train
      .add_option("--patience", flags.patience,
                  "Epochs without progress before it stops; 0: no limit")
      ->transform(Integer(0, INT32_MAX));
  train.add_option("--batch-size", flags.batch_size, "Seeds in a step, of all workers together")
      ->transform(positive);
  train
      .add_option("--fanouts", flags.fanouts, "One for each layer, from the seeds outward; -1: all")
      ->transform(Integer(kAllNeighbors, kMaxFanout))
      ->delimiter(',')
      ->allow_extra_args(false);
  train.add_option("--learning-rate", flags.learning_rate);
  train.add_option("--weight-decay", flags.weight_decay, "Coupled L2");
  train.add_option("--seed", flags.seed, "Default: 0")->transform(Integer(0, INT64_MAX));
}

void AddRunFolder(CLI::App& train, TrainFlags& flags) {
  train.option_defaults()->group("Run folder");
  train.add_option("-o,--output", flags.run, "For checkpoints, weights, metrics and a report");
  CLI::Option* force = train.add_flag("--force", flags.force, "Replace a run that is there");
  train.add_flag("--resume", flags.resume, "Continue from its checkpoint, if there is one")
      ->excludes(force);
  train
      .add_option("--checkpoint-seconds", flags.checkpoint_seconds, "Save this often (default: 30)")
      ->transform(Integer(1, INT32_MAX));
  train.add_option("--checkpoint-steps", flags.checkpoint_steps, "And after every so many steps")
      ->transform(Integer(1, INT32_MAX));
}

void AddProcesses(CLI::App& train, TrainFlags& flags) {
  train.option_defaults()->group("Processes");
  train.add_option("--workers", flags.workers, "Train in this many local processes")
      ->transform(Integer(1, kMostLocalProcesses));
  train.add_option("--backend", flags.backend, "Default: nccl if each worker has its own GPU")
      ->check(CLI::IsMember({"gloo", "nccl"}));
  train.add_option("--worker-timeout", flags.worker_timeout, "Seconds to wait for another worker")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
  train
      .add_option("--loader-threads", flags.loader_threads, "That fetch batches ahead (default: 1)")
      ->transform(Integer(0, 256));
  train.add_flag("--timings", flags.timings, "Log how long each worker took to start");
  train.add_option("--shards", flags.shards, "Train through this many local server processes")
      ->transform(Integer(1, kMostLocalProcesses));
}

void AddTrain(CLI::App& app, TrainFlags& flags) {
  CLI::App& train = AddCommand(app, "train");
  AddCommon(train, flags);
  AddJson(train, flags);
  AddRunFolder(train, flags);
  AddModel(train, flags.model);
  AddProcesses(train, flags);
  train.callback([&] { Train(flags); });
}

void AddEval(CLI::App& app, TrainFlags& flags) {
  CLI::App& eval = AddCommand(app, "eval");
  AddRun(eval, flags);
  AddCommon(eval, flags);
  AddJson(eval, flags);
  eval.add_option("--split", flags.split, "train, val, test or all (default: test)");
  eval.callback([&] { Eval(flags); });
}

void AddPredict(CLI::App& app, TrainFlags& flags) {
  CLI::App& predict = AddCommand(app, "predict");
  AddRun(predict, flags);
  AddCommon(predict, flags);
  PredictFlags& files = flags.predict;
  predict.add_option("-o,--output", files.output, "A file for classes and probabilities, or -")
      ->required();
  predict.add_option("--embeddings", files.embeddings, "A file for the last layer's inputs");
  predict.add_option("--attention", files.attention, "A file for each edge's attention weights");
  predict.add_option("--format", files.format, "Default: jsonl if a file's name ends so, else csv")
      ->check(CLI::IsMember({"csv", "jsonl"}));
  predict.add_flag("--no-probabilities", files.no_probabilities,
                   "Leave out the probability of each class");
  predict.add_option("--split", flags.split, "Only its nodes (default: all)");
  predict.add_flag("--force", flags.force, "Replace files that are there");
  predict.callback([&] { Predict(flags); });
}

}  // namespace
}  // namespace gannet::cli

int main(int argc, char** argv) {
  gannet::cli::TrainFlags flags{.command = {argv, argv + argc}};
  return gannet::cli::RunCommandLine(argc, argv, [&](CLI::App& app) {
    gannet::cli::AddTrain(app, flags);
    gannet::cli::AddEval(app, flags);
    gannet::cli::AddPredict(app, flags);
    gannet::cli::AddCommand(app, "doctor").callback([] {
      gannet::cli::Doctor(gannet::internal::ExamineLibTorch());
    });
  });
}
