#pragma once

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// Parquet, and Arrow's file and stream formats. docs/parquet.md has the rules.
extern const TableFormat kArrowFormat;

}  // namespace gannet::internal
