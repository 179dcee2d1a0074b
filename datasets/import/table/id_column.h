#pragma once

#include <optional>

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// The ids of a table about nodes, where no flag and no usual name has found them. Nothing if its
// rows have none.
std::optional<size_t> FindIdColumn(const Schema& schema, const TableRequest& request,
                                   const PartialRoles& roles);

}  // namespace gannet::internal
