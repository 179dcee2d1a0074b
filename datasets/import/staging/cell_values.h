#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/options.h"
#include "datasets/import/table/schema.h"
#include "datasets/import/table/table_column.h"

// Values that take more than one of TableColumn's functions to read. Each throws kInvalidArgument
// for a cell that has no such value.
namespace gannet::internal {

// The bits of kSplitNames that a word in a split column stands for.
int SplitBitsOf(std::string_view word, const ImportOptions& options, bool edges);

// `otherwise` ends the message of a refusal.
Time TimeIn(TableColumn& column, size_t row, const Field& field, const ImportOptions& options,
            std::string_view otherwise);

// As ColumnKind::kSet is stored.
void JoinSet(std::span<const std::string_view> items, std::string& into);

}  // namespace gannet::internal
