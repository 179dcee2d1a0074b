#pragma once

#include <CLI/CLI.hpp>

namespace gannet::cli {

// Adds `gannet query` with a subcommand for each kind of query.
void AddQuery(CLI::App& app);

}  // namespace gannet::cli
