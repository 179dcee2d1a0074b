#pragma once

#include <filesystem>

#include "datasets/import/staging/staged_graph.h"

namespace gannet::internal {

// Joins what was read into a stored graph, and describes it in the intake's summary.
void Assemble(Intake& intake, const std::filesystem::path& folder);

}  // namespace gannet::internal
