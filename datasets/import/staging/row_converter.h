#pragma once

#include <string>
#include <vector>

#include "datasets/import/table/role_binding.h"

namespace gannet::internal {

// How the rows of one file are read.
struct TablePlan {
  Dialect dialect;
  std::vector<Column> columns;  // In the file's order, each with a role.
  std::vector<std::string> header;
  bool edges = false;
  bool comments_chosen = false;
  // Feature numbers, or -1.
  int input = -1;
  int label = -1;
  int split = -1;
  bool label_is_text = true;
  uint8_t split_bits = 0;  // Of every row.
};

// Reads a block of rows into the batch. Throws LineFault.
void ParseRows(const TablePlan& plan, const ImportOptions& options, std::string_view block,
               Batch& batch);

}  // namespace gannet::internal
