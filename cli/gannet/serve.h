#pragma once

#include <CLI/CLI.hpp>

namespace gannet::cli {

void AddServe(CLI::App& app);

}  // namespace gannet::cli
