#pragma once

#include <functional>
#include <vector>

#include "datasets/import/assemble/staged_items.h"
#include "datasets/import/summary.h"

namespace gannet::internal {

// What one table of an update gives for one of the old graph's features.
class ColumnPatch {
 public:
  // `has_row` says whether the table has a row for an item. Throws if the columns do not fit.
  ColumnPatch(const FeatureInfo& stored, const StagedItems& items, const StagedFeature& feature,
              std::function<bool(uint64_t item)> has_row, Summary& summary);

  bool HasRow(uint64_t item) const { return has_row_(item); }
  // Whether it gives all of the feature. Otherwise it gives some of its columns of numbers.
  bool whole() const { return places_.empty(); }
  // Whether it gives the number at this place of a row.
  bool Gives(int64_t place) const;

  // The item's values, scaled as the old ones are. Unless the patch is whole, that is a dense row
  // in which only the places that it gives have a meaning.
  void Read(uint64_t item, ValueVisitor visit) const { source_.read(item, visit); }

 private:
  std::function<bool(uint64_t)> has_row_;
  std::vector<int64_t> places_;  // In the stored row, of each number that the table has.
  std::vector<bool> given_;      // By place in the stored row.
  FeatureSource source_;
};

[[noreturn]] void RefuseNewColumn(const StagedTable& table, const std::string& column);

}  // namespace gannet::internal
