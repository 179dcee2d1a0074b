#pragma once

#include <vector>

#include "datasets/import/staging/table_loader.h"

namespace gannet::internal {

// A whole graph in the members of .npz files, under the names that PyG, gnn-benchmark, Yandex's
// datasets or OGB give them.
void ReadNpzGraph(const std::vector<InputFile>& members, TableLoader& loader);

}  // namespace gannet::internal
