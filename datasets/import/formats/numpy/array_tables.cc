#include "datasets/import/formats/numpy/array_tables.h"

#include "base/fail.h"
#include "datasets/import/formats/numpy/adjacency_table.h"
#include "datasets/import/formats/numpy/array_columns.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kSparseRowBytes = 1024;  // A guess.

// `use` is what the summary says that it was read as.
std::unique_ptr<ColumnarTable> NewNodeArrayTable(const std::string& name, int64_t rows,
                                                 const std::string& use) {
  auto table = std::make_unique<ColumnarTable>(ArraySchema(name), rows);
  table->AddDescription(Text(name, " as ", use, ", ", Counted(rows, "row")));
  return table;
}

Field ArrayField(Role role, int64_t columns) {
  const ValueKind kind = columns == 1 ? ValueKind::kNumber : ValueKind::kList;
  return {.type = ColumnType::Declared(kind, columns), .role = role};
}

void AddArray(const NpyArray& array, Role role, ColumnarTable& table,
              std::vector<std::string> classes = {}) {
  Field field = ArrayField(role, array.columns());
  field.classes = std::move(classes);
  table.AddColumn(std::move(field), [array] { return MakeArrayColumn(array); }, array.row_bytes());
}

// Strings are ids as they stand, even where the nodes have `names`.
void AddNodeArray(const NpyArray& nodes, Role role, const std::optional<NpyArray>& names,
                  ColumnarTable& table) {
  if (nodes.is_text()) return AddArray(nodes, role, table);
  table.AddColumn(
      ArrayField(role, 1), [nodes, names] { return MakeNodeColumn(MakeArrayColumn(nodes), names); },
      nodes.row_bytes());
}

// The ends, with a row for each edge.
NpyArray EndsInRows(const NpyArray& ends, std::optional<bool> in_rows) {
  Require(ends.rows() == 2 || ends.columns() == 2, ends.name(), " has the shape ", ends.Shape(),
          ", and edges need (2, E) or (E, 2)");
  Require(ends.size() != 4 || in_rows || ends.Word(0, 1) == ends.Word(1, 0), ends.name(),
          " has the shape (2, 2), so an edge could be a row or a column; pass --edges-in rows or "
          "--edges-in columns");
  const bool in_columns = ends.columns() != 2 || (ends.rows() == 2 && in_rows == false);
  return in_columns ? ends.Transposed() : ends;
}

bool IsNpyFile(const InputFile& file, Unpacker& unpacker) {
  return unpacker.Start(file, kNpyMagic.size()) == kNpyMagic;
}

std::unique_ptr<TableSource> OpenNumpy(const TableRequest& request,
                                       const EarlierTables& /*earlier*/,
                                       const ImportContext& context) {
  const InputFile& file = request.files[0];
  const TableKind kind = request.kind;
  if (const auto matrix = NpzArchive(request.files, context).TakeSparse({""})) {
    if (kind == TableKind::kEdges)
      return AdjacencyTable(*matrix, /*names=*/std::nullopt, context.unpacker);
    Require(kind == TableKind::kFeatures, file.name,
            " is of a sparse matrix, which can only be edges or features");
    return FeatureTable(*matrix);
  }
  Require(request.files.size() == 1, "--", kTableNames[kind], " takes one array, and there are ",
          request.files.size(), " with ", file.name,
          "; for a .npz file with a whole graph, use: gannet import FILE");
  const NpyArray array(file.name, context.unpacker.Whole(file));
  if (kind == TableKind::kEdges) return EdgeArrayTable({array, context.options.edges_in_rows});
  if (kind == TableKind::kLabels) return LabelTable(array, /*class_names=*/std::nullopt);
  if (kind == TableKind::kFeatures || array.columns() > 1) return FeatureTable(array);
  return IdTable(array);
}

}  // namespace

const TableFormat kNumpyFormat{IsNpyFile, OpenNumpy};

bool Declines(const ImportOptions& options, Role role) {
  const auto choice = options.columns.find(role);
  return choice != options.columns.end() && choice->second == std::vector<std::string>{"none"};
}

Schema ArraySchema(const std::string& name) {
  return {.name = name, .has_header = false, .declares_roles = true};
}

std::unique_ptr<TableSource> IdTable(const NpyArray& ids) {
  Require(ids.columns() > 0 || ids.rows() == 0, ids.name(), " has no columns");
  auto table = NewNodeArrayTable(ids.name(), ids.rows(), "ids");
  AddArray(ids, Role::kId, *table);
  return table;
}

std::unique_ptr<TableSource> NodeCountTable(const std::string& name, int64_t nodes) {
  return NewNodeArrayTable(name, nodes, "nodes");
}

std::unique_ptr<TableSource> FeatureTable(const NpyArray& features) {
  Require(features.columns() > 0, features.name(), " has no columns");
  auto table = NewNodeArrayTable(features.name(), features.rows(), "features");
  AddArray(features, Role::kFeature, *table);
  return table;
}

std::unique_ptr<TableSource> FeatureTable(const SparseArray& features) {
  auto table = NewNodeArrayTable(features.values.name(), features.rows(), "sparse features");
  AddSparseFeatures(features, *table);
  return table;
}

void AddSparseFeatures(const SparseArray& features, ColumnarTable& table) {
  table.AddColumn(
      ArrayField(Role::kFeature, features.columns),
      [features] { return MakeArrayColumn(features); }, kSparseRowBytes);
}

std::unique_ptr<TableSource> NodeTypeTable(const NpyArray& types) {
  auto table = NewNodeArrayTable(types.name(), types.rows(), "node types");
  AddArray(types, Role::kNodeType, *table);
  return table;
}

std::unique_ptr<TableSource> LabelTable(const NpyArray& labels,
                                        const std::optional<NpyArray>& class_names) {
  std::vector<std::string> classes;
  for (int64_t i = 0; class_names && i < class_names->size(); ++i) {
    classes.push_back(class_names->Flat().Word(i));
  }
  Require(labels.columns() > 0, labels.name(), " has no columns");
  auto table = NewNodeArrayTable(labels.name(), labels.rows(), "labels");
  AddArray(labels, Role::kLabel, *table, std::move(classes));
  return table;
}

std::unique_ptr<TableSource> MaskTable(const NpyArray& mask, int split) {
  auto table = NewNodeArrayTable(mask.name(), mask.rows(), Text(kSplitNames[split], " mask"));
  AddArray(mask, kMaskRoles[split], *table);
  return table;
}

std::unique_ptr<TableSource> SplitMemberTable(const NpyArray& members, int split,
                                              const std::optional<NpyArray>& names) {
  auto table =
      NewNodeArrayTable(members.name(), members.rows(), Text(kSplitNames[split], " nodes"));
  AddNodeArray(members, Role::kId, names, *table);
  return table;
}

std::unique_ptr<TableSource> EdgeArrayTable(const EdgeArrays& arrays) {
  if (arrays.ends.size() == 0) return nullptr;
  const NpyArray ends = EndsInRows(arrays.ends, arrays.in_rows);
  auto table = std::make_unique<ColumnarTable>(ArraySchema(ends.name()), ends.rows());
  table->AddDescription(Text(ends.name(), " as edges, ", arrays.ends.Shape()));
  AddNodeArray(ends.OneColumn(0), Role::kSource, arrays.names, *table);
  AddNodeArray(ends.OneColumn(1), Role::kTarget, arrays.names, *table);
  const auto add = [&](const NpyArray& array, Role role) {
    Require(array.rows() == ends.rows() && array.columns() > 0, array.name(), " has the shape ",
            array.Shape(), ", and there are ", ends.rows(), " edges");
    table->AddDescription(Text(array.name(), " for those edges, ", array.Shape()));
    AddArray(array, role, *table);
  };
  if (arrays.weights) add(*arrays.weights, Role::kWeight);
  if (arrays.types) add(*arrays.types, Role::kType);
  if (arrays.times) add(*arrays.times, Role::kTime);
  if (arrays.features) add(*arrays.features, Role::kEdgeFeature);
  return table;
}

}  // namespace gannet::internal
