#pragma once

#include <CLI/CLI.hpp>

namespace gannet::cli {

void AddImport(CLI::App& app);

}  // namespace gannet::cli
