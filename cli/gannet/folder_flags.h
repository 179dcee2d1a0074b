#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

#include "cli/common/graph_argument.h"

// The flags of the commands that read or write a graph's folder.
namespace gannet::cli {

// The DIR argument, for a command that needs the graph's files and so cannot use servers.
void AddFolder(CLI::App& command, GraphArgument& graph);

// -o, --shards and --force.
void AddOutput(CLI::App& command, std::filesystem::path& folder, int& shards, bool& force);

}  // namespace gannet::cli
