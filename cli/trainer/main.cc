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

void AddWorkers(CLI::App& command, TrainFlags& flags) {
  command.add_option("--workers", flags.workers, "Share the work among this many local processes")
      ->transform(Integer(1, kMostLocalProcesses));
  command
      .add_option("--worker-timeout", flags.worker_timeout, "Seconds to wait for another worker")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
}

void AddProcesses(CLI::App& train, TrainFlags& flags) {
  train.option_defaults()->group("Processes");
  AddWorkers(train, flags);
  train
      .add_option(
          "--backend", flags.backend,
          "What carries the gradients (default: nccl if each worker has its own GPU, else gloo)")
      ->check(CLI::IsMember({"gloo", "nccl"}));
  train
      .add_option("--loader-threads", flags.loader_threads,
                  "How many threads fetch batches ahead (default: as many as are needed)")
      ->transform(Integer(0, 256));
  train.add_flag("--timings", flags.timings, "Log how long each worker took to start");
  train.add_option("--shards", flags.shards, "Train through this many local server processes")
      ->transform(Integer(1, kMostLocalProcesses));
}

void AddTrainingFlags(CLI::App& train, TrainFlags& flags) {
  AddCommon(train, flags);
  AddJson(train, flags);
  train
      .add_option("--repeats", flags.repeats,
                  "Train with so many seeds, and give the mean and the spread; the first is saved")
      ->transform(Integer(1, 1000));
  AddRunFolder(train, flags);
  train.option_defaults()->group("Settings (the defaults shown are those of --model gat)");
  AddSettings(train, flags.settings);
  AddProcesses(train, flags);
}

void AddTune(CLI::App& app, TrainFlags& flags) {
  CLI::App& tune = AddCommand(app, "tune");
  tune.add_option("--trials", flags.trials,
                  "Try at most so many settings (default: 20, or no limit with --minutes)")
      ->transform(Integer(1, 100'000));
  tune.add_option("--minutes", flags.minutes, "End after about so many minutes")
      ->check(CLI::Range(0.001, 1e6));
  AddTrainingFlags(tune, flags);
  tune.get_option("--output")->required();
  SetExamples(tune, {"gannet tune mine -o runs/best --minutes 30",
                     "gannet tune mine -o runs/best --trials 40 --resume"});
  tune.callback([&] {
    flags.tune = true;
    Train(flags);
  });
}

void AddExplain(CLI::App& app, TrainFlags& flags) {
  CLI::App& explain = AddCommand(app, "explain");
  AddRun(explain, flags);
  AddCommon(explain, flags);
  AddJson(explain, flags);
  explain.add_option("--node", flags.nodes, "The node whose prediction to explain")
      ->expected(1)
      ->allow_extra_args(false);
  explain.add_option("--link", flags.link, "For a model of edges: a source and a target")
      ->expected(1, 2)
      ->type_name("SOURCE TARGET");
  explain.add_option("--class", flags.answer, "The class to explain (default: the predicted one)");
  explain.add_option("--top", flags.top, "How many columns and neighbours to name")
      ->transform(Integer(1, INT32_MAX))
      ->capture_default_str();
  AddFile(explain, "--picture", flags.picture, "An SVG file to draw the explanation in");
  explain.add_flag("--force", flags.force, "Replace a picture that is already there");
  SetExamples(explain, {"gannet explain runs/cora cora --node 7 --picture why.svg",
                        "gannet explain runs/shop shop --link user:1 item:7 --json"});
  explain.callback([&] { Explain(flags); });
}

void AddChoiceOfRows(CLI::App& predict, TrainFlags& flags) {
  CLI::Option* split = predict.add_option("--split", flags.files.split,
                                          "Write only this split's nodes or edges (default: all)");
  CLI::Option* nodes =
      predict.add_option("--nodes", flags.nodes, "Write only these nodes, in this order")
          ->allow_extra_args(false)
          ->type_name("A,B")
          ->excludes(split);
  AddFile(predict, "--nodes-file", flags.nodes_file, "The same, from a list or a table of nodes")
      ->excludes(split)
      ->excludes(nodes);
  predict
      .add_option("--rank", flags.files.rank,
                  "Sort by the probability of this class, or by value or score")
      ->type_name("CLASS");
  predict
      .add_option("--threshold", flags.files.threshold,
                  "Predict the class of --rank, or the rarer of two, from this probability")
      ->type_name("P");
}

void AddTrain(CLI::App& app, TrainFlags& flags) {
  CLI::App& train = AddCommand(app, "train");
  AddTrainingFlags(train, flags);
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
  AddChoiceOfRows(predict, flags);
  AddWorkers(predict, flags);
  predict.add_flag("--force", files.replace, "Replace files that are already there");
  SetExamples(predict,
              {"gannet predict runs/cora cora -o classes.csv",
               "gannet predict runs/bank bank --rank fraud --threshold 0.8 -o suspects.csv",
               "gannet predict runs/bank bank --nodes a17,a42 -o -",
               "gannet predict runs/shop shop --top-k 10 -o best.csv",
               "gannet predict runs/cora cora --split test -o test.csv --embeddings vectors.csv"});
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
    gannet::cli::AddTune(app, flags);
    gannet::cli::AddEval(app, flags);
    gannet::cli::AddPredict(app, flags);
    gannet::cli::AddExplain(app, flags);
    gannet::cli::AddDoctor(app);
  });
}
