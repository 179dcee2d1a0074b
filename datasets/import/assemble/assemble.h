#pragma once

#include <filesystem>

#include "datasets/import/context.h"
#include "datasets/import/staging/staged_graph.h"

namespace gannet::internal {

// Joins what was read into a stored graph, and describes it in the summary.
void Assemble(StagedGraph& graph, const ImportContext& context,
              const std::filesystem::path& folder);

}  // namespace gannet::internal
