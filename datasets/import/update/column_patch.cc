#include "datasets/import/update/column_patch.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/quoted.h"
#include "datasets/import/assemble/features.h"
#include "datasets/import/assemble/normalization.h"
#include "datasets/row_scaling.h"

namespace gannet::internal {
namespace {

// Empty if the table's numbers lie as the stored ones do. Without names they must be as many.
std::vector<int64_t> PlacesInStoredRow(const FeatureInfo& stored, const FeatureInfo& given,
                                       const StagedTable& table) {
  if (stored.columns.empty() || given.columns.empty() || stored.columns == given.columns) {
    const bool may_be_short = stored.kind == FeatureKind::kSparse && given.columns.empty();
    Require(given.width == stored.width || (may_be_short && given.width < stored.width), table.name,
            " has ", Counted(given.width, "number"), " a row, and the old graph has ",
            stored.width);
    return {};
  }
  std::map<std::string, std::pair<int64_t, int64_t>> spans;  // The first place, and the width.
  int64_t next = 0;
  for (const ColumnInfo& column : stored.columns) {
    spans[column.name] = {next, column.width};
    next += column.width;
  }
  std::vector<int64_t> places;
  for (const ColumnInfo& column : given.columns) {
    if (!spans.contains(column.name)) RefuseNewColumn(table, column.name);
    const auto [first, width] = spans[column.name];
    Require(width == column.width, table.name, ": ", Quoted(column.name), " has ",
            Counted(column.width, "number"), " a row, and in the old graph it has ", width);
    for (int64_t i = 0; i < width; ++i) places.push_back(first + i);
  }
  Require(
      std::ssize(places) == stored.width || stored.scaling != kRowSumScaling, table.name,
      " lacks some columns, and the old graph's rows are scaled by their sums; give all columns");
  return places;
}

}  // namespace

void RefuseNewColumn(const StagedTable& table, const std::string& column) {
  Fail(ErrorCode::kInvalidArgument, table.name, ": the old graph has no column ", Quoted(column),
       "; check its name, leave it out with --ignore-columns, or import all the tables again");
}

ColumnPatch::ColumnPatch(const FeatureInfo& stored, const StagedItems& items,
                         const StagedFeature& feature, std::function<bool(uint64_t)> has_row,
                         Summary& summary)
    : has_row_(std::move(has_row)), source_(SourceOf(items, feature, summary)) {
  if (feature.use != FeatureUse::kInput) return;
  places_ = PlacesInStoredRow(stored, source_.info, items.table);
  source_.info = stored;
  if (!whole()) {
    given_.resize(stored.width);
    for (const int64_t place : places_) given_[place] = true;
    source_.read = [read = source_.read, places = places_, width = stored.width](
                       uint64_t item, ValueVisitor visit) {
      read(item, [&](const FeatureValue& value) {
        thread_local std::vector<double> numbers;
        AsDoubles(value, numbers);
        std::vector<double> row(width);
        for (size_t i = 0; i < numbers.size(); ++i) {
          row[places.at(value.indices.empty() ? i : value.indices[i])] = numbers[i];
        }
        visit(FeatureValue::Numbers(0, row));
      });
    };
  }
  source_ = ScaledAsStored(source_);
}

bool ColumnPatch::Gives(int64_t place) const { return whole() || given_[place]; }

}  // namespace gannet::internal
