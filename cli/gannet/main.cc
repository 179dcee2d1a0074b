// `gannet`. It does not link LibTorch: it hands the commands that need it to `gannet-train`.

#include <iostream>

#include "cli/common/command_line.h"
#include "cli/common/trainer_commands.h"
#include "cli/gannet/commands.h"
#include "cli/gannet/folder_flags.h"
#include "cli/gannet/import_flags.h"
#include "cli/gannet/query_flags.h"
#include "cli/gannet/serve.h"
#include "cli/launch/hand_over.h"
#include "gannet/datasets.h"

namespace gannet::cli {
namespace {

struct Flags {
  GraphArgument graph;
  bool json = false;
  std::filesystem::path output;
  GenerateOptions generate;
};

void AddInfo(CLI::App& app, Flags& flags) {
  CLI::App& info =
      *app.add_subcommand("info", "Describe a graph: its size, types, splits and features");
  SetExamples(info, {"gannet info cora", "gannet info grpc://127.0.0.1:50051 --json"});
  AddGraph(info, flags.graph);
  info.add_flag("--json", flags.json, "Print the description as one JSON object");
  info.callback([&] { Info(flags.graph.Open(), flags.json); });
}

void AddVerify(CLI::App& app, Flags& flags) {
  CLI::App& verify = *app.add_subcommand("verify", "Check every byte of a stored graph");
  SetExamples(verify, {"gannet verify cora"});
  AddFolder(verify, flags.graph);
  verify.callback([&] {
    VerifyGraph(flags.graph.Folder());
    std::cout << "ok\n";
  });
}

void AddGenerate(CLI::App& app, Flags& flags) {
  CLI::App& generate = *app.add_subcommand("generate", "Write a random graph for benchmarks");
  SetExamples(generate,
              {"gannet generate --nodes 10000 --edges 100000 --features 32 --classes 5 -o random"});
  GenerateOptions& options = flags.generate;
  const CLI::Validator count = Integer(0, INT64_MAX);
  generate.add_option("--nodes", options.nodes, "How many nodes the graph has")
      ->transform(count)
      ->required();
  generate
      .add_option("--edges", options.edges,
                  "How many directed edges to draw; repeats and self loops are then removed")
      ->transform(count)
      ->required();
  generate.add_option("--features", options.features, "How many input features each node has")
      ->transform(count)
      ->required();
  generate.add_option("--classes", options.classes, "How many classes the nodes are divided into")
      ->transform(Integer(1, INT32_MAX))
      ->required();
  generate
      .add_option("--seed", options.seed, "The random seed; the same seed gives the same graph")
      ->transform(count)
      ->capture_default_str();
  generate
      .add_option("--id-stride", options.id_stride,
                  "The distance between node ids; above 1, the ids have gaps")
      ->transform(count)
      ->capture_default_str();
  AddOutput(generate, flags.output, options.shards, options.force);
  generate.callback([&] {
    GenerateGraph(flags.output, options);
    Info(Graph::Open(flags.output), /*json=*/false);
  });
}

void AddCommands(CLI::App& app, Flags& flags) {
  // Only listed here; main hands them over.
  for (const TrainCommand& command : kTrainCommands) app.add_subcommand(command.name, command.help);
  AddInfo(app, flags);
  AddQuery(app);
  AddServe(app);
  AddVerify(app, flags);
  AddImport(app);
  AddGenerate(app, flags);
  // Last, or every command without examples of its own would inherit these.
  SetExamples(app, {"gannet train cora",
                    "gannet import --edges edges.csv --nodes nodes.csv --undirected -o mine",
                    "gannet import --help"});
}

}  // namespace
}  // namespace gannet::cli

int main(int argc, char** argv) {
  gannet::cli::Flags flags;
  return gannet::cli::RunCommandLine(argc, argv, [&](CLI::App& app) {
    const std::string_view asked = argc > 1 ? argv[1] : "";
    for (const auto& command : gannet::cli::kTrainCommands) {
      if (asked == command.name) gannet::cli::HandOver(argv);
    }
    AddCommands(app, flags);
  });
}
