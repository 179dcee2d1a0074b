#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/table/table_source.h"

// An edge list whose first lines say what it holds, as those of Matrix Market and KONECT do. The
// lines below them are read as delimited text, and checked against what was declared.
namespace gannet::internal {

// Rows and columns are numbered from 1.
struct DeclaredSize {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t entries = 0;
};

struct EdgeDeclaration {
  std::string description;           // For the summary.
  int64_t lines = 0;                 // That the declaration takes.
  std::vector<std::string> columns;  // The names of those that there may be.
  size_t required_columns = 2;
  bool undirected = false;
  bool bipartite = false;
  std::optional<DeclaredSize> size;
};

// The relation of a matrix whose rows and columns are different nodes.
inline Relation RowsToColumns() { return {"row", "", "column"}; }

std::unique_ptr<TableSource> OpenDeclaredEdges(EdgeDeclaration declaration,
                                               const TableRequest& request,
                                               const ImportContext& context);

// For the lines of a declaration: removes the first line from `text`, and returns its words in
// lower case.
std::vector<std::string> TakeLineOfWords(std::string_view& text);
// Nothing unless every word is a whole number from 0.
std::optional<std::vector<int64_t>> ParseCounts(const std::vector<std::string>& words);

}  // namespace gannet::internal
