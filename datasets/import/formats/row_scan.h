#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <vector>

#include "datasets/import/table/table_source.h"

// Reads a table row by row on one thread, for a format that has to look at a table or regroup it
// before the importer gets it.
namespace gannet::internal {

// Enough rows to see what a table is like.
inline constexpr uint64_t kScannedSampleRows = 1000;

using ScannedRowVisitor =
    absl::FunctionRef<void(std::span<TableColumn* const> columns, size_t row)>;

// Uses the source up. Only the columns in `used` may be read. An Error that `visit` throws gains
// the name of the file and the line.
void ScanRows(TableSource& source, const std::vector<size_t>& used, ScannedRowVisitor visit,
              uint64_t most_rows = UINT64_MAX);

}  // namespace gannet::internal
