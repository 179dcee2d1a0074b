#pragma once

#include <span>
#include <string>
#include <vector>

#include "datasets/import/io/input_file.h"

// Hive, Spark and pyarrow may keep a column not in a table's files but in the names of its folders:
// ratings/year=2024/part-0.parquet.
namespace gannet::internal {

struct HiveValue {
  std::string column;
  std::string text;  // Empty for a null.
};

// For each part, the values in its path. A folder counts if it lies within one that was given, or
// if the parts differ in it or above it. So /runs/seed=1/edges.parquet has no column "seed".
std::vector<std::vector<HiveValue>> HiveValuesOf(std::span<const InputFile> parts);

}  // namespace gannet::internal
