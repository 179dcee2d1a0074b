#include "datasets/import/formats/numpy/npz_archive.h"

#include "base/fail.h"
#include "base/quoted.h"

namespace gannet::internal {

int64_t SparseArray::Index(int64_t entry) const {
  const int64_t index = indices.Integer(entry);
  RequireInRange("a column", index, 0, columns - 1);
  return index;
}

NpzArchive::NpzArchive(const std::vector<InputFile>& members, Unpacker& unpacker)
    : unpacker_(unpacker) {
  for (const InputFile& member : members) {
    const std::string leaf = member.Leaf();
    if (leaf.ends_with(".npy")) members_[leaf.substr(0, leaf.size() - 4)] = member;
  }
}

std::optional<NpyArray> NpzArchive::Take(std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (const auto member = members_.extract(name)) {
      return NpyArray(member.mapped().name, unpacker_.Whole(member.mapped()));
    }
  }
  return std::nullopt;
}

std::optional<SparseArray> NpzArchive::TakeSparse(std::initializer_list<std::string> prefixes) {
  for (const std::string& prefix : prefixes) {
    const std::optional<NpyArray> offsets = Take({prefix + "indptr"});
    if (!offsets) continue;
    const auto part = [&](const char* name) {
      const std::optional<NpyArray> array = Take({prefix + name});
      if (!array)
        Fail(ErrorCode::kDataLoss, offsets->name(), " has no ", prefix, name, " beside it");
      return array->Flat();
    };
    if (const std::optional<NpyArray> format = Take({prefix + "format"})) {
      Require(format->size() == 1 && format->Word(0) == "csr", format->name(),
              " says that the matrix is not in rows; save it after .tocsr()");
    }
    const NpyArray shape = part("shape");
    SparseArray matrix{offsets->Flat(), part("indices"), part("data"), 0};
    bool fits = shape.rows() == 2 && matrix.rows() >= 0 && shape.Integer(0) == matrix.rows() &&
                shape.Integer(1) >= 0 && matrix.indices.rows() == matrix.values.rows() &&
                matrix.offsets.Integer(0) == 0 &&
                matrix.offsets.Integer(matrix.rows()) == matrix.values.rows();
    for (int64_t row = 0; fits && row < matrix.rows(); ++row) {
      fits = matrix.offsets.Integer(row) <= matrix.offsets.Integer(row + 1);
    }
    if (!fits) {
      Fail(ErrorCode::kDataLoss, offsets->name(),
           " does not fit the shape, indices and data beside it");
    }
    matrix.columns = shape.Integer(1);
    return matrix;
  }
  return std::nullopt;
}

std::vector<std::string> NpzArchive::Remaining() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& [name, file] : members_) names.push_back(Printable(name));
  return names;
}

}  // namespace gannet::internal
