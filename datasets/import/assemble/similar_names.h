#pragma once

#include "datasets/import/summary.h"
#include "graph_engine/build/name_table.h"

namespace gannet::internal {

// Nodes' names are compared byte for byte. This notes the first two that differ only in case, in
// width, in the way an accent is encoded or in a final point, since they are often one thing spelt
// twice.
void NoteSimilarNames(const NameTable& names, Summary& summary);

}  // namespace gannet::internal
