// `gannet-train`: the commands of `gannet` that need LibTorch.

#include <algorithm>
#include <span>

#include "cli/common/command_line.h"
#include "cli/common/doctor.h"
#include "cli/common/trainer_commands.h"
#include "cli/trainer/settings_flags.h"
#include "cli/trainer/train.h"
#include "training/doctor/libtorch_check.h"

namespace gannet::cli {
namespace {

constexpr int kMostLocalProcesses = 256;

CLI::App& AddCommand(CLI::App& app, std::string_view name) {
  const TrainCommand& command = *std::ranges::find(kTrainCommands, name, &TrainCommand::name);
  return *app.add_subcommand(command.name, command.help);
}

void AddCommon(CLI::App& command, TrainFlags& flags) {
  AddGraph(command, flags.graph);
  command.add_option("--device", flags.device, "Where to compute")
      ->check(CLI::IsMember({"cpu", "cuda"}))
      ->capture_default_str();
  command
      .add_option("--threads", flags.threads,
                  "How many threads each worker computes with (default: its share of the cores)")
      ->transform(Integer(1, 1024));
}

void AddRun(CLI::App& command, TrainFlags& flags) {
  command.add_option("RUN", flags.run, "The folder that train -o wrote")->required();
}

void AddJson(CLI::App& command, TrainFlags& flags) {
  command.add_flag("--json", flags.json, "Print the result as one line of JSON");
}

void AddRunFolder(CLI::App& train, TrainFlags& flags) {
  train.option_defaults()->group("Run folder");
  train.add_option("-o,--output", flags.run,
                   "The folder for checkpoints, weights, metrics and a report");
  CLI::Option* force =
      train.add_flag("--force", flags.force, "Replace a run that is already in the folder");
  train
      .add_flag("--resume", flags.resume, "Continue from the folder's checkpoint, if there is one")
      ->excludes(force);
  train
      .add_option("--checkpoint-seconds", flags.checkpoint_seconds,
                  "Save a checkpoint after every so many seconds (default: 30)")
      ->transform(Integer(1, INT32_MAX));
  train
      .add_option("--checkpoint-steps", flags.checkpoint_steps,
                  "Also save a checkpoint after every so many steps")
      ->transform(Integer(1, INT32_MAX));
}

void AddProcesses(CLI::App& train, TrainFlags& flags) {
  train.option_defaults()->group("Processes");
  train.add_option("--workers", flags.workers, "Train in this many local processes")
      ->transform(Integer(1, kMostLocalProcesses));
  train
      .add_option(
          "--backend", flags.backend,
          "What carries the gradients (default: nccl if each worker has its own GPU, else gloo)")
      ->check(CLI::IsMember({"gloo", "nccl"}));
  train.add_option("--worker-timeout", flags.worker_timeout, "Seconds to wait for another worker")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
  train
      .add_option("--loader-threads", flags.loader_threads,
                  "How many threads fetch batches ahead (default: 1)")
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
  train.option_defaults()->group("Settings (the defaults shown are those of --model gat)");
  AddSettings(train, flags.settings);
  AddProcesses(train, flags);
  SetExamples(
      train,
      {"gannet train cora -o runs/cora",
       "gannet train mine -o runs/mine --model sage --batch-size 512 --fanouts 15,10 --workers 2",
       "gannet train shop -o runs/shop --task link --relation buys",
       "gannet train mine -o runs/mine --resume --epochs 50"});
  train.callback([&] { Train(flags); });
}

void AddEval(CLI::App& app, TrainFlags& flags) {
  CLI::App& eval = AddCommand(app, "eval");
  AddRun(eval, flags);
  AddCommon(eval, flags);
  AddJson(eval, flags);
  eval.add_option("--split", flags.split,
                  "The nodes or edges to measure: train, val, test or all (default: test)");
  AddFile(eval, "--negatives", flags.negatives,
          "A table of pairs to rank the links among (default: all candidates)");
  SetExamples(eval, {"gannet eval runs/cora cora --split val --json"});
  eval.callback([&] { Eval(flags); });
}

void AddPredict(CLI::App& app, TrainFlags& flags) {
  CLI::App& predict = AddCommand(app, "predict");
  AddRun(predict, flags);
  AddCommon(predict, flags);
  PredictionFiles& files = flags.files;
  AddFile(predict, "-o,--output", files.predictions,
          "The file for the classes, numbers, links or vectors, or - for standard output")
      ->required();
  predict
      .add_option("--top-k", flags.question.top_k,
                  "For links: write so many best targets for each source")
      ->transform(Integer(1, INT32_MAX));
  predict.add_flag("--keep-known", flags.question.keep_known,
                   "With --top-k: also rank the targets that a source has already");
  AddFile(predict, "--pairs", flags.question.pairs,
          "For links and labels of edges: a table of sources and targets to answer for");
  AddFile(predict, "--embeddings", files.embeddings, "A file for the last layer's inputs");
  AddFile(predict, "--attention", files.attention, "A file for each edge's attention weights");
  predict
      .add_option_function<std::string>(
          "--format",
          [&files](const std::string& name) {
            if (name == "csv") files.format = TableFormat::kCsv;
            if (name == "jsonl") files.format = TableFormat::kJsonLines;
            if (name == "parquet") files.format = TableFormat::kParquet;
          },
          "The files' format (default: jsonl or parquet if a file's name ends so, else csv)")
      ->check(CLI::IsMember({"csv", "jsonl", "parquet"}));
  predict.add_flag_callback(
      "--no-probabilities", [&files] { files.omit = {"probabilities"}; },
      "Leave out the probability of each class");
  predict.add_option("--split", files.split,
                     "Write only this split's nodes or edges (default: all)");
  predict.add_flag("--force", files.replace, "Replace files that are already there");
  SetExamples(predict, {"gannet predict runs/cora cora -o classes.csv",
                        "gannet predict runs/shop shop --top-k 10 -o best.csv",
                        "gannet predict runs/cora cora --split test -o classes.jsonl --embeddings "
                        "embeddings.jsonl"});
  predict.callback([&] { Predict(flags); });
}

void AddDoctor(CLI::App& app) {
  CLI::App& doctor = AddCommand(app, "doctor");
  SetExamples(doctor, {"gannet doctor"});
  doctor.callback([] { Doctor(internal::ExamineLibTorch()); });
}

}  // namespace
}  // namespace gannet::cli

int main(int argc, char** argv) {
  gannet::cli::TrainFlags flags{.command = {argv, argv + argc}};
  return gannet::cli::RunCommandLine(argc, argv, [&](CLI::App& app) {
    gannet::cli::AddTrain(app, flags);
    gannet::cli::AddEval(app, flags);
    gannet::cli::AddPredict(app, flags);
    gannet::cli::AddDoctor(app);
  });
}
