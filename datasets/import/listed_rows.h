#pragma once

#include <functional>
#include <optional>
#include <string>

#include "datasets/import/table/table_source.h"

// Tables that name nodes or edges which a graph already has. They are read by the importer's rules,
// row by row. An Error that a visitor throws gains the name of the file and the line.
namespace gannet::internal {

struct ListedEdge {
  // Where the nodes have no names, ids are in plain digits, however they were written.
  std::string source;
  std::string target;
  // These are set if their role was asked for, and the table has such a column.
  std::optional<std::string> type;
  std::optional<Time> time;
  std::optional<int> split_bits;
};

// `wanted` has some of kType, kTime and kSplit.
void ScanListedEdges(const TableRequest& request, const EarlierTables& earlier,
                     const ImportContext& context, const std::vector<Role>& wanted,
                     const std::function<void(const ListedEdge&)>& visit);

void ScanListedNodes(const TableRequest& request, const EarlierTables& earlier,
                     const ImportContext& context,
                     const std::function<void(const std::string& id)>& visit);

}  // namespace gannet::internal
