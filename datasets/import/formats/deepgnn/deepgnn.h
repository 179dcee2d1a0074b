#pragma once

#include <optional>
#include <vector>

#include "datasets/import/context.h"
#include "datasets/import/staging/staged_graph.h"

// DeepGNN's edge list, JSON Lines and TSV. A line of these is a record with any number of features,
// and nodes and edges are mixed, so they are not tables: their parsers fill the staging directly.
namespace gannet::internal {

// Nothing if the file is in none of DeepGNN's formats.
std::optional<Format> DetectDeepGnn(const InputFile& file, const ImportContext& context);

void ReadDeepGnn(const std::vector<InputFile>& files, Format format, const ImportContext& context,
                 StagedGraph& graph);

}  // namespace gannet::internal
