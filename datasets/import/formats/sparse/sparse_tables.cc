#include "datasets/import/formats/sparse/sparse_tables.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/fail.h"
#include "datasets/import/formats/row_scan.h"
#include "datasets/import/formats/sparse/sparse_rows.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

using ScannedColumns = std::span<TableColumn* const>;

bool NamesNodeId(const Field& field) {
  const NameMeaning meaning = MeaningOf(field.name, TableKind::kFeatures);
  return meaning.role == Role::kId && meaning.strength == kUsualName;
}

// The node, the feature and, if there is one, the value. Empty unless the header names them.
std::vector<size_t> NamedTripletColumns(const Schema& schema) {
  static const std::array<std::set<std::string>, 3> kNames{
      {{"row"},
       {"featureid", "featureindex", "featureidx", "featid", "featidx", "col", "column"},
       {"value", "val", "data", "count", "weight"}}};
  if (schema.fields.size() < 2 || schema.fields.size() > kNames.size()) return {};
  std::vector<size_t> columns;
  for (size_t part = 0; part < schema.fields.size(); ++part) {
    const auto found = std::ranges::find_if(schema.fields, [&](const Field& field) {
      return kNames[part].contains(Simplified(field.name)) || (part == 0 && NamesNodeId(field));
    });
    if (found == schema.fields.end()) return {};
    columns.push_back(found - schema.fields.begin());
  }
  // Without values, "row" and "col" are likelier to be a place on a grid.
  const bool on_grid =
      columns.size() == 2 && Simplified(schema.fields[columns[1]].name).starts_with("col");
  return on_grid ? std::vector<size_t>() : columns;
}

std::vector<std::string_view> IndexListItems(std::string_view cell) {
  if (IsMissing(cell)) return {};
  constexpr std::string_view kBetween = ",;| \t\n[]";
  std::vector<std::string_view> items;
  for (size_t begin = cell.find_first_not_of(kBetween); begin != std::string_view::npos;) {
    const size_t end = cell.find_first_of(kBetween, begin);
    items.push_back(cell.substr(begin, end - begin));
    begin = cell.find_first_not_of(kBetween, end);
  }
  return items;
}

std::unique_ptr<TableSource> ReadTriplets(TableSource& source, Scratch& scratch) {
  const Schema& schema = source.schema();
  const size_t width = schema.fields.size();
  Require(width == 2 || width == 3, schema.name, " has ", Counted(width, "column"),
          ", and triplets have a node, a feature's number and a value, which may be left out");
  std::vector<size_t> used = NamedTripletColumns(schema);
  for (size_t column = used.size(); column < width; ++column) used.push_back(column);
  SparseRows rows(schema.name, scratch);
  ScanRows(source, used, [&](ScannedColumns columns, size_t row) {
    const int64_t node = rows.RowOf(columns[used[0]]->AsName(row));
    const float value = width == 3 ? columns[used[2]]->AsNumber(row) : 1;
    rows.Add(node, columns[used[1]]->AsText(row), value);
  });
  const RepeatedEntries repeats = width == 3 ? RepeatedEntries::kKeep : RepeatedEntries::kOnce;
  return std::move(rows).Finish({"triplets", repeats});
}

void AddIndexList(int64_t node, std::string_view cell, SparseRows& rows) {
  for (const std::string_view item : IndexListItems(cell)) {
    const size_t colon = item.find(':');
    std::optional<double> value = 1;
    if (colon != std::string_view::npos)
      value = ParseNumber(item.substr(colon + 1), Decimal::kPoint);
    if (!value) RefuseCell(item, "has no number after its colon");
    rows.Add(node, item.substr(0, colon), *value);
  }
}

std::unique_ptr<TableSource> ReadIndexLists(TableSource& source, Scratch& scratch) {
  const Schema& schema = source.schema();
  Require(schema.fields.size() == 2, schema.name, " has ", Counted(schema.fields.size(), "column"),
          ", and index lists have two: the node, and one cell with its features' numbers");
  const size_t ids = NamesNodeId(schema.fields[1]) ? 1 : 0;
  const size_t lists = 1 - ids;
  const ValueKind kind = schema.written_as_text ? ValueKind::kText : schema.fields[lists].type.kind;
  SparseRows rows(schema.name, scratch);
  ScanRows(source, {0, 1}, [&](ScannedColumns columns, size_t row) {
    const int64_t node = rows.rows();
    const std::string_view id = columns[ids]->AsName(row);
    if (rows.RowOf(id) != node) RefuseCell(id, "is given twice");
    if (kind == ValueKind::kSet) {
      for (const std::string_view item : columns[lists]->AsSet(row)) rows.Add(node, item, 1);
    } else if (kind == ValueKind::kList) {
      const TableColumn::List list = columns[lists]->AsList(row);
      for (size_t i = 0; i < list.size; ++i) rows.Add(node, list.items.AsText(i), 1);
    } else {
      AddIndexList(node, columns[lists]->AsText(row), rows);
    }
  });
  return std::move(rows).Finish({"index lists", RepeatedEntries::kOnce});
}

// Whether nodes recur, but never with the same feature, and no value is zero.
bool LooksLikeTriplets(TableSource& source) {
  const Schema& schema = source.schema();
  if (schema.fields.size() != 3 || !schema.fields[1].type.all_integers) return false;
  if (schema.fields[1].type.binary || !schema.fields[2].type.numeric()) return false;
  const ValueKind ids = schema.fields[0].type.kind;
  if (ids != ValueKind::kInteger && ids != ValueKind::kText) return false;
  if (schema.fields[2].type.kind == ValueKind::kList) return false;

  std::set<std::string> nodes;
  std::set<std::pair<std::string, std::string>> pairs;
  std::string previous;
  bool grouped = true;
  bool possible = true;
  const auto visit = [&](ScannedColumns columns, size_t row) {
    const std::string node(columns[0]->AsText(row));
    grouped &= nodes.insert(node).second || node == previous;
    previous = node;
    const std::string_view feature = columns[1]->AsText(row);
    possible &= !feature.starts_with('-') && pairs.emplace(node, feature).second;
    possible &= ParseNumber(columns[2]->AsText(row), Decimal::kPoint) != 0;
  };
  ScanRows(source, {0, 1, 2}, visit, kScannedSampleRows);
  const bool unnamed = !schema.has_header || NamesNodeId(schema.fields[0]);
  return possible && nodes.size() < pairs.size() && (unnamed || grouped);
}

// kIndexLists where items such as "3:0.5" declare it. Throws for bare lists of unequal lengths.
SparseForm FormOfListCells(TableSource& source) {
  const Schema& schema = source.schema();
  if (schema.fields.size() != 2 || !schema.written_as_text) return SparseForm::kNone;
  std::set<size_t> lengths;
  bool indices = true;
  bool with_values = true;
  const auto visit = [&](ScannedColumns columns, size_t row) {
    const std::vector<std::string_view> items = IndexListItems(columns[1]->AsText(row));
    if (!items.empty()) lengths.insert(items.size());
    for (const std::string_view item : items) {
      const size_t colon = item.find(':');
      with_values &= colon != std::string_view::npos;
      indices &= ParseInteger(item.substr(0, colon)).value_or(-1) >= 0;
    }
  };
  ScanRows(source, {0, 1}, visit, kScannedSampleRows);
  const size_t longest = lengths.empty() ? 0 : *lengths.rbegin();
  if (!indices || longest < 2) return SparseForm::kNone;  // A lone "12:30" is a time of day.
  if (with_values) return SparseForm::kIndexLists;
  if (lengths.size() == 1) return SparseForm::kNone;
  schema.Refuse(1, "its cells hold from ", *lengths.begin(), " to ", longest,
                " whole numbers; pass --sparse-features index-lists if they list the features that "
                "are 1, or --sparse-features none if they are values");
}

// Uses the source up.
SparseForm DetectSparseForm(TableSource& source) {
  if (!NamedTripletColumns(source.schema()).empty()) return SparseForm::kTriplets;
  Require(!LooksLikeTriplets(source), source.schema().name,
          " could have a row for each value (node, feature, value) or for each node; pass "
          "--sparse-features triplets or --sparse-features none");
  return FormOfListCells(source);
}

}  // namespace

std::unique_ptr<TableSource> OpenFeatureTable(const TableFormat& format,
                                              const TableRequest& request,
                                              const EarlierTables& earlier,
                                              const ImportContext& context) {
  SparseForm form = context.options.sparse_features;
  std::unique_ptr<TableSource> source = format.open(request, earlier, context);
  if (source == nullptr || source->schema().declares_roles) return source;

  // The commas in "3,7" part two indices.
  TableRequest with_lists = request;
  with_lists.text.decimal = Decimal::kPoint;
  const size_t width = source->schema().fields.size();
  const bool may_be_sparse = width == 3 || (width == 2 && request.text.decimal != Decimal::kComma);
  if (form == SparseForm::kDetect && may_be_sparse) {
    form = DetectSparseForm(*format.open(width == 2 ? with_lists : request, earlier, context));
  }
  if (form == SparseForm::kTriplets) return ReadTriplets(*source, context.scratch);
  if (form == SparseForm::kIndexLists) {
    return ReadIndexLists(*format.open(with_lists, earlier, context), context.scratch);
  }
  return source;
}

}  // namespace gannet::internal
