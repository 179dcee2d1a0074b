#pragma once

#include <span>
#include <vector>

#include "datasets/import/staging/staged_table.h"
#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// How the rows of one table become nodes or edges.
struct ConversionPlan {
  struct Step {
    size_t column;
    Role role;
    int feature = 0;    // The number of a kept column.
    bool list = false;  // Each value has several items.
  };

  const Schema& schema;
  const ImportOptions& options;
  bool edges = false;
  std::vector<Step> steps;  // In the order of the columns.

  // The numbers of the features that several columns may make up, or -1.
  int input = -1;
  int label = -1;
  int split = -1;
  size_t input_columns = 0;
  size_t label_columns = 0;
  bool label_is_text = true;
  int split_bits = 0;  // Of every row.
};

// Also adds the features that the columns make up to `table`.
ConversionPlan PlanConversion(const Schema& schema, std::span<const Binding> bindings,
                              const TableRequest& request, const ImportOptions& options,
                              StagedTable& table);

}  // namespace gannet::internal
