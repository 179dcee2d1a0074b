// `gannet`. It does not link LibTorch: it hands the commands that need it to `gannet-train`.

#include <iostream>

#include "cli/common/command_line.h"
#include "cli/common/trainer_commands.h"
#include "cli/gannet/commands.h"
#include "cli/gannet/query_flags.h"
#include "cli/gannet/serve.h"
#include "cli/import.h"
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

void AddFolder(CLI::App& command, Flags& flags) {
  command.add_option("DIR", flags.graph.text, "A stored graph or a dataset")->required();
}

void AddGenerate(CLI::App& app, Flags& flags) {
  CLI::App& generate = *app.add_subcommand("generate", "Write a random graph for benchmarks");
  GenerateOptions& options = flags.generate;
  const CLI::Validator count = Integer(0, INT64_MAX);
  generate.add_option("--nodes", options.nodes)->transform(count)->required();
  generate.add_option("--edges", options.edges, "Directed, before repeats go")
      ->transform(count)
      ->required();
  generate.add_option("--features", options.features)->transform(count)->required();
  generate.add_option("--classes", options.classes)->transform(Integer(1, INT32_MAX))->required();
  generate.add_option("--seed", options.seed)->transform(count);
  generate.add_option("--id-stride", options.id_stride, "The distance between ids")
      ->transform(count);
  AddOutput(generate, flags.output, options.shards, options.force);
  generate.callback([&] {
    GenerateGraph(flags.output, options);
    Info(Graph::Open(flags.output), /*json=*/false);
  });
}

void AddCommands(CLI::App& app, Flags& flags) {
  // Only listed here; main hands them over.
  for (const TrainCommand& command : kTrainCommands) app.add_subcommand(command.name, command.help);

  CLI::App& info = *app.add_subcommand("info", "Describe a graph");
  AddGraph(info, flags.graph);
  info.add_flag("--json", flags.json);
  info.callback([&] { Info(flags.graph.Open(), flags.json); });

  AddQuery(app);
  AddServe(app);

  CLI::App& verify = *app.add_subcommand("verify", "Check every byte of a stored graph");
  AddFolder(verify, flags);
  verify.callback([&] {
    VerifyGraph(flags.graph.Folder());
    std::cout << "ok\n";
  });

  AddImport(app);
  AddGenerate(app, flags);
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
