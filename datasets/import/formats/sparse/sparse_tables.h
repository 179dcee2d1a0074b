#pragma once

#include <memory>

#include "datasets/import/table/table_source.h"

// Tables that list only the features that are not zero. Triplets have a row for each value: the
// node, the feature's number and, unless it is 1, the value. Index lists have a row for each node:
// its id, and a cell such as "3,7,9" or "3:0.5 7:2".
namespace gannet::internal {

// Opens a table of features in `format`, and regroups it if --sparse-features, its header or its
// syntax says that it is sparse. Throws for one that only looks so.
std::unique_ptr<TableSource> OpenFeatureTable(const TableFormat& format,
                                              const TableRequest& request,
                                              const EarlierTables& earlier,
                                              const ImportContext& context);

}  // namespace gannet::internal
