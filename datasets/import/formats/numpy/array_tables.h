#pragma once

#include <memory>
#include <optional>
#include <string>

#include "datasets/import/formats/numpy/npz_archive.h"
#include "datasets/import/table/columnar_table.h"

// NumPy arrays as tables. An array has no column names, so what it is given as declares its role.
// Where `names` are given, other arrays refer to a node by its row among those.
namespace gannet::internal {

// A .npy file, or a SciPy sparse matrix in a .npz file.
extern const TableFormat kNumpyFormat;

std::unique_ptr<TableSource> IdTable(const NpyArray& ids);
// Only says how many nodes there are.
std::unique_ptr<TableSource> NodeCountTable(const std::string& name, int64_t nodes);
std::unique_ptr<TableSource> FeatureTable(const NpyArray& features);
std::unique_ptr<TableSource> FeatureTable(const SparseArray& features);
void AddSparseFeatures(const SparseArray& features, ColumnarTable& table);
std::unique_ptr<TableSource> NodeTypeTable(const NpyArray& types);
std::unique_ptr<TableSource> LabelTable(const NpyArray& labels,
                                        const std::optional<NpyArray>& class_names);

// `split` counts in kSplitNames. Each array is one column.
std::unique_ptr<TableSource> MaskTable(const NpyArray& mask, int split);
std::unique_ptr<TableSource> SplitMemberTable(const NpyArray& members, int split,
                                              const std::optional<NpyArray>& names);

struct EdgeArrays {
  NpyArray ends;                // (2, E) or (E, 2).
  std::optional<bool> in_rows;  // Whether an array of shape (2, 2) is (E, 2).
  std::optional<NpyArray> weights;
  std::optional<NpyArray> types;
  std::optional<NpyArray> times;
  std::optional<NpyArray> features;
  std::optional<NpyArray> names;
};
// Null if there are no edges.
std::unique_ptr<TableSource> EdgeArrayTable(const EdgeArrays& arrays);

// Whether the flag for the role says "none", which is how an array of a .npz file is left out.
bool Declines(const ImportOptions& options, Role role);

// Without fields yet; each will declare its role.
Schema ArraySchema(const std::string& name);

}  // namespace gannet::internal
