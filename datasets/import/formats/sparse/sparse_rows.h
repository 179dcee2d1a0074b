#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "datasets/import/formats/sparse/row_sorting.h"
#include "datasets/import/table/table_source.h"
#include "graph_engine/build/name_table.h"

namespace gannet::internal {

// Gathers features that come one value at a time and in any order, in scratch space.
class SparseRows {
 public:
  struct Form {
    const char* name;  // For the summary.
    RepeatedEntries repeats;
    bool omits_zero_rows = true;  // As in Schema.
  };

  SparseRows(std::string name, Scratch& scratch);

  // The row of the node with this id, which is added if it is new.
  int64_t RowOf(std::string_view id);
  // Throws unless `feature` is a number from 0.
  void Add(int64_t row, std::string_view feature, double value);
  void Add(int64_t row, int64_t feature, double value);

  int64_t rows() const;

  // A table with each node's id and its features.
  std::unique_ptr<TableSource> Finish(const Form& form) &&;

 private:
  std::string name_;
  Scratch& scratch_;
  std::shared_ptr<NameTable> ids_;
  Spool entries_;
  int64_t width_ = 0;
};

}  // namespace gannet::internal
