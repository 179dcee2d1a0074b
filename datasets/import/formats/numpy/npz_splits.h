#pragma once

#include <cstdint>
#include <optional>

#include "datasets/import/formats/numpy/npz_archive.h"
#include "datasets/import/staging/table_loader.h"

namespace gannet::internal {

// What the arrays about nodes have said so far.
struct NpzNodes {
  std::optional<int64_t> count;
  std::optional<NpyArray> names;
};

// Takes and stages the arrays that give splits or node types. Throws if another array looks like a
// split, since a split would be drawn in its place.
void ReadNpzSplits(NpzArchive& npz, const NpzNodes& nodes, TableLoader& loader);

}  // namespace gannet::internal
