#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "cli/gannet/query_columns.h"
#include "gannet/graph.h"

namespace gannet::cli {

// The features of some nodes or edges, as `gannet query` prints them. Each is read once.
class FeaturePrinter {
 public:
  // Reads one feature for all the rows.
  using Reader = std::function<void(const FeatureRead&)>;

  // `types` has an entry for each row. With `sparse`, numbers print as [index, value] pairs.
  FeaturePrinter(const GraphInfo& info, internal::Scope scope, Array<TypeId> types, Reader read,
                 bool sparse);

  // By key: "features" has an entry for each row, and so has "class_names" for a label.
  // "columns" names the columns, and "column_widths" is there if one is wider than 1.
  std::map<std::string, internal::Json> Print(const std::string& word);

  // The names of the rows' columns that Print(word) leaves out.
  std::vector<std::string> ColumnsBeside(const std::string& word) const;

  // For each row, an object with every column that its type has.
  internal::Json EveryColumn();

 private:
  // A feature's rows, with an entry for each string or for each number that is not zero.
  struct Entries {
    Array<int64_t> offsets;
    Array<int64_t> indices;
    internal::Json values;
  };

  const Entries& EntriesOf(const FeatureInfo& feature);
  template <class T>
  Entries ReadNumbers(const FeatureInfo& feature) const;
  internal::Json ValueAt(const FeatureSlice& slice, size_t row, bool sparse);
  internal::Json ClassesAt(const FeatureInfo& label, size_t row);
  internal::Json CellAt(const FeatureSlice& slice, size_t row);
  void AddColumns(const FeatureChoice& choice, std::map<std::string, internal::Json>& keys) const;

  const GraphInfo& info_;
  internal::Scope scope_;
  Array<TypeId> types_;
  Reader read_;
  bool sparse_;
  std::map<std::string, Entries> entries_;
};

}  // namespace gannet::cli
