#pragma once

#include "datasets/import/formats/table_formats.h"

// Not every table has a row for each edge or node. These stand between a table's format and the
// loader, and give it one that has.
namespace gannet::internal {

// Opens a table in the format of its first file, and regroups sparse features and adjacency
// matrices.
extern const TableFormat kAnyFormat;

// Stages the nodes 1 to n that an edge file declares, if other tables are about those nodes. Rows
// without ids then start at node 1, where they would otherwise start at a node 0.
void LoadDeclaredNodes(const GivenTables& tables, TableLoader& loader);

}  // namespace gannet::internal
