#pragma once

#include <filesystem>

#include "datasets/import/context.h"
#include "datasets/import/update/base_graph.h"

namespace gannet::internal {

// Writes the graph that `base` becomes by the tables and removals of `given`. `options` are what
// OptionsOfUpdate makes of those.
Summary Update(const ImportOptions& given, const ImportOptions& options, const BaseGraph& base,
               Scratch& scratch, Unpacker& unpacker, const std::filesystem::path& folder);

}  // namespace gannet::internal
