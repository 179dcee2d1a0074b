#include "datasets/import/formats/sparse/sparse_rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "datasets/import/formats/numpy/array_columns.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/columnar_table.h"

namespace gannet::internal {
namespace {

// Row i is name i of the table.
class InternedIdColumn final : public NumberColumn {
 public:
  explicit InternedIdColumn(std::shared_ptr<const NameTable> ids) : ids_(std::move(ids)) {}

  FeatureValue Numbers(size_t row) override { RefuseCell(AsText(row), "is an id, not a number"); }
  std::string_view AsText(size_t row) override { return (*ids_)[row]; }
  std::string_view AsName(size_t row) override { return AsText(row); }
  bool AsInteger(size_t row, int64_t& id) override {
    const std::optional<int64_t> number = ParseInteger(AsText(row));
    if (number) id = *number;
    return number.has_value();
  }

 private:
  std::shared_ptr<const NameTable> ids_;
};

}  // namespace

SparseRows::SparseRows(std::string name, Scratch& scratch)
    : name_(std::move(name)),
      scratch_(scratch),
      ids_(std::make_shared<NameTable>(scratch)),
      entries_(scratch) {}

int64_t SparseRows::RowOf(std::string_view id) {
  if (id.empty()) RefuseCell(id, "should hold an id");
  return ids_->Intern(id, NameTable::Hash(id));
}

void SparseRows::Add(int64_t row, std::string_view feature, double value) {
  const std::optional<int64_t> number = ParseInteger(feature);
  if (!number) RefuseCell(feature, "is not a feature's number, which is a whole number from 0");
  Add(row, *number, value);
}

void SparseRows::Add(int64_t row, int64_t feature, double value) {
  RequireInRange("a feature's number", feature, 0, INT64_MAX - 1);
  Require(std::isfinite(static_cast<float>(value)), "feature ", feature,
          " has no value that fits 32 bits; a sparse form lists only the values that are known");
  width_ = std::max(width_, feature + 1);
  entries_.Put(MatrixEntry{row, feature, value});
}

int64_t SparseRows::rows() const { return static_cast<int64_t>(ids_->size()); }

std::unique_ptr<TableSource> SparseRows::Finish(const Form& form) && {
  Require(width_ > 0, name_, " lists no features");
  const SparseArray matrix =
      SortIntoRows({name_, rows(), width_, form.repeats}, entries_, scratch_);
  Schema schema = ArraySchema(name_);
  schema.omits_zero_rows = form.omits_zero_rows;
  auto table = std::make_unique<ColumnarTable>(std::move(schema), rows());
  table->AddDescription(Text(name_, " (", form.name, ") as features of ", Counted(rows(), "node")));
  table->AddColumn({.type = ColumnType::Declared(ValueKind::kText), .role = Role::kId},
                   [ids = ids_] { return std::make_unique<InternedIdColumn>(ids); });
  AddSparseFeatures(matrix, *table);
  return table;
}

}  // namespace gannet::internal
