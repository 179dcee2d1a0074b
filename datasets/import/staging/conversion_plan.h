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
    int feature = 0;                      // The number of a kept column, or of a node's time.
    bool list = false;                    // Each value has several items.
    ColumnKind kind = ColumnKind::kText;  // Of a kept column: a set, a time, or as it is written.
    bool guessed_text = false;            // Only its first rows say that it is text.
  };

  const Schema& schema;
  const ImportOptions& options;
  bool edges = false;
  std::vector<Step> steps;    // In the order of the columns.
  std::string source_prefix;  // Of the nodes' names. A table of nodes has only this one.
  std::string target_prefix;
  std::string edge_type;  // Of every row, unless a column gives it.
  bool undirected = false;

  // The numbers of the features that several columns may make up, or -1.
  int input = -1;
  int label = -1;
  int split = -1;
  size_t input_columns = 0;
  size_t label_columns = 0;
  bool label_is_text = true;
  int split_bits = 0;  // Of every row.
};

// Whether the way in which a column is read rests on its type.
constexpr bool HasGuessedType(Role role) {
  return IsFeatureRole(role) || role == Role::kKept || role == Role::kTime ||
         role == Role::kRemoved || role == Role::kWeight || role == Role::kNodeWeight;
}

// Also adds the features that the columns make up to `table`.
ConversionPlan PlanConversion(const Schema& schema, std::span<const Binding> bindings,
                              const TableRequest& request, const ImportOptions& options,
                              StagedTable& table);

}  // namespace gannet::internal
