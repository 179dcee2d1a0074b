#include "datasets/import/formats/arrow/column_sample.h"

#include <algorithm>
#include <string>

#include "datasets/import/formats/arrow/cell_text.h"
#include "datasets/import/formats/arrow/pandas_index.h"

namespace gannet::internal {
namespace {

size_t ListSizeAt(const ColumnValues& values, size_t row) {
  const bool sparse = !values.sparse.empty() && values.sparse[row].width >= 0;
  return sparse ? static_cast<size_t>(values.sparse[row].width) : values.lists[row].size;
}

}  // namespace

bool ColumnSample::IsValue(const ColumnValues& values, size_t row) {
  if (!values.lists.empty()) return ListSizeAt(values, row) > 0;
  std::string buffer;
  return !CellText(values.cells, row, buffer).empty();
}

void ColumnSample::Add(const ColumnValues& values, size_t row) {
  if (values.lists.empty()) {
    std::string buffer;
    AddText(CellText(values.cells, row, buffer));
  } else if (!values.lists[row].null) {
    ++list_sizes_[ListSizeAt(values, row)];
    has_value_ |= IsValue(values, row);
  }
}

void ColumnSample::AddText(std::string_view cell) {
  cells_.push_back({{std::string(cell)}});
  has_value_ |= !cell.empty();
}

ColumnType ColumnSample::TypeOfLists(const ColumnarField& declared) const {
  const bool integers = declared.type == CellType::kInteger || declared.type == CellType::kUnsigned;
  if (declared.type == CellType::kText || (integers && list_sizes_.size() > 1)) {
    return ColumnType::Declared(ValueKind::kSet);
  }
  // A list of another size is then refused at its own row.
  const auto count = [](const auto& entry) { return entry.first > 0 ? entry.second : 0; };
  return ColumnType::Declared(ValueKind::kList,
                              std::ranges::max_element(list_sizes_, {}, count)->first);
}

Field ColumnSample::Describe(const ColumnarField& declared, Decimal decimal) const {
  Field field{.name = IsUnnamedIndex(declared.name) ? "" : declared.name};
  if (declared.shape != CellShape::kSingle) {
    if (has_value_) field.type = TypeOfLists(declared);
    return field;
  }
  field.type = InferType(cells_, 0, decimal);
  if (!has_value_) return field;
  if (declared.type == CellType::kDate || declared.type == CellType::kTimestamp) {
    field.type.kind = ValueKind::kDate;
  } else if (declared.type == CellType::kText && declared.dictionary) {
    field.kind = ColumnKind::kCategory;
    if (field.type.numeric()) {
      field.type.kind = ValueKind::kText;
      field.type.width = 1;
    }
  }
  return field;
}

}  // namespace gannet::internal
