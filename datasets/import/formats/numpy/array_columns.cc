#include "datasets/import/formats/numpy/array_columns.h"

#include "base/fail.h"
#include "datasets/import/table/number_column.h"

namespace gannet::internal {
namespace {

class DenseArrayColumn : public NumberColumn {
 public:
  explicit DenseArrayColumn(NpyArray array) : array_(std::move(array)) {}

  FeatureValue Numbers(size_t row) override {
    return array_.Row(static_cast<int64_t>(row), buffer_);
  }

 protected:
  const NpyArray& array() const { return array_; }

 private:
  NpyArray array_;
  std::vector<std::byte> buffer_;
};

// Strings are names or labels. The array refuses to give them as numbers.
class StringArrayColumn final : public DenseArrayColumn {
 public:
  using DenseArrayColumn::DenseArrayColumn;

  std::string_view AsText(size_t row) override {
    word_ = array().Word(static_cast<int64_t>(row));
    return word_;
  }
  bool AsInteger(size_t /*row*/, int64_t& /*id*/) override { return false; }

 private:
  std::string word_;
};

class SparseArrayColumn final : public NumberColumn {
 public:
  explicit SparseArrayColumn(SparseArray matrix) : matrix_(std::move(matrix)) {}

  FeatureValue Numbers(size_t row) override {
    const auto [begin, end] = matrix_.Entries(static_cast<int64_t>(row));
    indices_.clear();
    for (int64_t entry = begin; entry < end; ++entry) indices_.push_back(matrix_.Index(entry));
    FeatureValue value = matrix_.values.Slice(begin, end - begin, buffer_);
    value.indices = indices_;
    return value;
  }

 private:
  SparseArray matrix_;
  std::vector<int64_t> indices_;
  std::vector<std::byte> buffer_;
};

// Each value is the row of another array, which has the node's id.
class NodeLookupColumn final : public NumberColumn {
 public:
  NodeLookupColumn(std::unique_ptr<NumberColumn> rows, const NpyArray& names)
      : rows_(std::move(rows)), names_(MakeArrayColumn(names)), count_(names.rows()) {}

  FeatureValue Numbers(size_t row) override { return names_->Numbers(Lookup(row)); }
  std::string_view AsText(size_t row) override { return names_->AsText(Lookup(row)); }
  bool AsInteger(size_t row, int64_t& id) override { return names_->AsInteger(Lookup(row), id); }
  std::string_view AsName(size_t row) override { return names_->AsName(Lookup(row)); }

 private:
  size_t Lookup(size_t row) {
    const int64_t found = FirstInteger(rows_->Numbers(row));
    RequireInRange("a node's row", found, 0, count_ - 1);
    return found;
  }

  std::unique_ptr<NumberColumn> rows_;
  std::unique_ptr<NumberColumn> names_;
  int64_t count_;
};

}  // namespace

std::unique_ptr<NumberColumn> MakeArrayColumn(const NpyArray& array) {
  if (array.is_text()) return std::make_unique<StringArrayColumn>(array);
  return std::make_unique<DenseArrayColumn>(array);
}

std::unique_ptr<NumberColumn> MakeArrayColumn(const SparseArray& matrix) {
  return std::make_unique<SparseArrayColumn>(matrix);
}

std::unique_ptr<NumberColumn> MakeNodeColumn(std::unique_ptr<NumberColumn> nodes,
                                             const std::optional<NpyArray>& names) {
  if (!names) return nodes;
  return std::make_unique<NodeLookupColumn>(std::move(nodes), *names);
}

}  // namespace gannet::internal
