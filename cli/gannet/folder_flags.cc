#include "cli/gannet/folder_flags.h"

#include "cli/common/command_line.h"
#include "gannet/graph_builder.h"

namespace gannet::cli {

void AddFolder(CLI::App& command, GraphArgument& graph) {
  command.add_option("DIR", graph.text, "A stored graph's folder, or cora, citeseer or pubmed")
      ->required();
}

void AddOutput(CLI::App& command, std::filesystem::path& folder, int& shards, bool& force) {
  AddFile(command, "-o,--output", folder, "The new graph's folder")->type_name("DIR")->required();
  command.add_option("--shards", shards, "How many shards to divide the graph into")
      ->transform(Integer(1, kMaxShards))
      ->capture_default_str();
  command.add_flag("--force", force, "Replace a graph that is already in that folder");
}

}  // namespace gannet::cli
