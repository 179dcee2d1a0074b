#include "datasets/import/formats/numpy/npz_archive.h"

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/sparse/row_sorting.h"

namespace gannet::internal {
namespace {

[[noreturn]] void RefuseMisfit(const NpyArray& part) {
  Fail(ErrorCode::kDataLoss, part.name(), " does not fit the shape, indices and data beside it");
}

// The file or the folder that holds the array.
std::string HolderOf(const NpyArray& array) {
  return array.name().substr(0, array.name().rfind('/'));
}

SparseArray TransposedMatrix(const SparseArray& matrix, const ImportContext& context) {
  const std::string name = HolderOf(matrix.offsets);
  ChargeDeclaredNodes(name, matrix.columns, context.unpacker);
  const auto for_each_entry = [&](EntryVisitor visit) {
    for (int64_t row = 0; row < matrix.rows(); ++row) {
      const auto [begin, end] = matrix.Entries(row);
      for (int64_t i = begin; i < end; ++i) {
        visit({matrix.indices.Integer(i), row, matrix.values.Number(i)});
      }
    }
  };
  return SortIntoRows({name, matrix.columns, matrix.rows()}, for_each_entry, context.scratch);
}

}  // namespace

int64_t SparseArray::Index(int64_t entry) const {
  const int64_t index = indices.Integer(entry);
  RequireInRange("a column", index, 0, columns - 1);
  return index;
}

NpzArchive::NpzArchive(const std::vector<InputFile>& members, const ImportContext& context)
    : context_(context) {
  for (const InputFile& member : members) {
    const std::string leaf = member.Leaf();
    if (!leaf.ends_with(".npy")) continue;
    const auto [first, fresh] = members_.emplace(leaf.substr(0, leaf.size() - 4), member);
    Require(fresh, "there are two arrays of one name, ", first->second.name, " and ", member.name);
  }
}

std::optional<NpyArray> NpzArchive::Take(std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (const auto member = members_.extract(name)) {
      return NpyArray(member.mapped().name, context_.unpacker.Whole(member.mapped()));
    }
  }
  return std::nullopt;
}

std::optional<SparseArray> NpzArchive::TakeSparse(std::initializer_list<std::string> prefixes) {
  for (const std::string& prefix : prefixes) {
    std::string form = "csr";
    if (members_.contains(prefix + "shape")) {
      if (members_.contains(prefix + "row")) form = "coo";
      if (const std::optional<NpyArray> format = Take({prefix + "format"})) {
        form = format->size() == 1 ? format->Word(0) : "";
        Require(form == "csr" || form == "csc" || form == "coo", format->name(),
                " says that the matrix is not CSR, CSC or COO; save it after .tocsr()");
      }
    }
    const std::optional<NpyArray> first = Take({prefix + (form == "coo" ? "row" : "indptr")});
    if (!first) continue;
    if (form == "coo") return TakeCoordinates(prefix, first->Flat());
    return TakeCompressed(prefix, first->Flat(), /*by_columns=*/form == "csc");
  }
  return std::nullopt;
}

NpyArray NpzArchive::TakePart(const std::string& name, const NpyArray& beside) {
  const std::optional<NpyArray> array = Take({name});
  if (!array) Fail(ErrorCode::kDataLoss, beside.name(), " has no ", name, " beside it");
  return array->Flat();
}

SparseArray NpzArchive::TakeCompressed(const std::string& prefix, const NpyArray& offsets,
                                       bool by_columns) {
  const NpyArray shape = TakePart(prefix + "shape", offsets);
  if (shape.rows() != 2) RefuseMisfit(offsets);
  const SparseArray matrix{offsets, TakePart(prefix + "indices", offsets),
                           TakePart(prefix + "data", offsets), shape.Integer(by_columns ? 0 : 1)};
  bool fits = matrix.rows() >= 0 && shape.Integer(by_columns ? 1 : 0) == matrix.rows() &&
              matrix.columns >= 0 && matrix.indices.rows() == matrix.values.rows() &&
              offsets.Integer(0) == 0 && offsets.Integer(matrix.rows()) == matrix.values.rows();
  for (int64_t row = 0; fits && row < matrix.rows(); ++row) {
    fits = offsets.Integer(row) <= offsets.Integer(row + 1);
  }
  if (!fits) RefuseMisfit(offsets);
  return by_columns ? TransposedMatrix(matrix, context_) : matrix;
}

SparseArray NpzArchive::TakeCoordinates(const std::string& prefix, const NpyArray& rows) {
  const NpyArray shape = TakePart(prefix + "shape", rows);
  const NpyArray columns = TakePart(prefix + "col", rows);
  const NpyArray values = TakePart(prefix + "data", rows);
  if (shape.rows() != 2 || shape.Integer(1) < 0 || columns.rows() != rows.rows() ||
      values.rows() != rows.rows()) {
    RefuseMisfit(rows);
  }
  const MatrixToSort matrix{HolderOf(rows), shape.Integer(0), shape.Integer(1)};
  ChargeDeclaredNodes(matrix.name, matrix.rows, context_.unpacker);
  const auto for_each_entry = [&](EntryVisitor visit) {
    for (int64_t i = 0; i < rows.rows(); ++i) {
      visit({rows.Integer(i), columns.Integer(i), values.Number(i)});
    }
  };
  return SortIntoRows(matrix, for_each_entry, context_.scratch);
}

std::vector<std::string> NpzArchive::Remaining() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& [name, file] : members_) names.push_back(Printable(name));
  return names;
}

}  // namespace gannet::internal
