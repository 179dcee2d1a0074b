// Graphs and tables from NumPy arrays.

#include <cmath>
#include <utility>

#include "base/fail.h"
#include "datasets/import/formats/inputs.h"
#include "datasets/import/formats/numpy/npz_archive.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {
namespace {

using Use = Staged::Use;
using Optional = std::optional<NpyArray>;

class ArrayReader {
 public:
  ArrayReader(Intake& intake, Optional names) : intake_(intake), names_(std::move(names)) {}

  void ReadNames(const NpyArray& ids) {
    ReadNodes("ids", ids, {}, /*positional=*/false,
              [&](int64_t row, Batch& batch) { batch.Add(NewNode{IdAt(ids, row, 0, batch)}); });
  }

  void ReadCount(const std::string& name, int64_t nodes) {
    Read("nodes", name, nodes, 0, {}, true, [&](int64_t, Batch& batch) { batch.Add(NewNode{}); });
  }

  void ReadFeatures(const NpyArray& features) {
    Require(features.columns() > 0, features.name(), " has no columns");
    ReadNodes("features", features, Staged{"features", Use::kInput}, true,
              [&](int64_t row, Batch& batch) {
                thread_local std::vector<std::byte> buffer;
                AddValue(Filled(features.Row(row, buffer)), batch);
              });
  }

  void ReadFeatures(const SparseArray& matrix) {
    const Staged staged{.name = "features", .use = Use::kInput, .width = matrix.columns};
    Read("sparse features", matrix.values.name(), matrix.rows(), 1024, staged, true,
         [&](int64_t row, Batch& batch) {
           thread_local std::vector<std::byte> buffer;
           thread_local std::vector<int64_t> indices;
           const auto [begin, end] = matrix.Entries(row);
           indices.clear();
           for (int64_t entry = begin; entry < end; ++entry) indices.push_back(matrix.Index(entry));
           FeatureValue value = Filled(matrix.values.Column(begin, end - begin, buffer));
           value.indices = indices;
           AddValue(value, batch);
         });
  }

  void ReadLabels(const NpyArray& labels, const Optional& class_names = std::nullopt) {
    Staged staged{"label", Use::kLabel, /*text=*/labels.columns() == 1};
    for (int64_t i = 0; class_names && i < class_names->size(); ++i) {
      staged.classes.push_back(class_names->Flat().Word(i));
    }
    Require(labels.columns() > 0, labels.name(), " has no columns");
    ReadNodes("labels", labels, staged, true, [&](int64_t row, Batch& batch) {
      thread_local std::vector<std::byte> buffer;
      if (staged.text) return AddValue(FeatureValue::String(0, labels.Word(row)), batch);
      if (std::isnan(labels.Number(row))) return batch.Add(NewNode{});
      AddValue(labels.Row(row, buffer), batch);
    });
  }

  // A mask may have a row or a column for each of several splits.
  void ReadMask(NpyArray mask, int split) {
    const StagedTable* nodes = intake_.DefiningTable();
    const bool in_columns =
        nodes != nullptr ? std::cmp_equal(mask.rows(), nodes->log.size()) &&
                               (mask.rows() != mask.columns() || !mask.name().ends_with("s.npy"))
                         : mask.rows() >= mask.columns();
    if (!in_columns) mask = mask.Transposed();
    const int64_t index = intake_.options.split_index;
    Require(index < mask.columns(), mask.name(), " has ", Counted(mask.columns(), "split"),
            ", so --split-index must be below that");
    if (split == 0 && mask.columns() > 1) {
      intake_.summary.Note("there are ", mask.columns(), " splits, and number ", index,
                           " was taken; see --split-index");
    }
    ReadNodes(Text(kSplitNames[split], " mask"), mask, Staged{"split", Use::kSplit}, true,
              [&](int64_t row, Batch& batch) {
                const int64_t flag = mask.Integer(row, index);
                Require(flag == 0 || flag == 1, flag, " is not true or false");
                const int bits = static_cast<int>(flag) << split;
                AddValue(FeatureValue::Numbers(0, std::span(&bits, 1)), batch);
              });
  }

  void ReadMembers(const NpyArray& members, int split) {
    const int bits = 1 << split;
    const std::array values{FeatureValue::Numbers(0, std::span(&bits, 1))};
    Read(Text(kSplitNames[split], " nodes"), members.name(), members.rows(), 8,
         Staged{"split", Use::kSplit},
         /*positional=*/false, [&](int64_t row, Batch& batch) {
           batch.Add(NewNode{.id = End(members, row, 0, batch), .features = values});
         });
  }

  // `in_rows` is what the array's name implies for one of shape (2, 2).
  void ReadEdges(NpyArray ends, std::optional<bool> in_rows, const Optional& weights = std::nullopt,
                 const Optional& features = std::nullopt) {
    if (ends.size() == 0) return;
    Require(ends.rows() == 2 || ends.columns() == 2, ends.name(), " has the shape ", ends.Shape(),
            ", and edges need (2, E) or (E, 2)");
    if (intake_.options.edges_in_rows) in_rows = intake_.options.edges_in_rows;
    Require(ends.size() != 4 || in_rows || ends.Word(0, 1) == ends.Word(1, 0), ends.name(),
            " has the shape (2, 2), so an edge could be a row or a column; pass --edges-in rows or "
            "--edges-in columns");
    intake_.summary.Say("read", ends.name(), " as edges, ", ends.Shape());
    if (ends.columns() != 2 || (ends.rows() == 2 && in_rows == false)) ends = ends.Transposed();
    for (const Optional& array : {weights, features}) {
      if (!array) continue;
      Require(array->rows() == ends.rows() && array->columns() > 0, array->name(),
              " has the shape ", array->Shape(), ", and there are ", ends.rows(), " edges");
      intake_.summary.Say("read", array->name(), " for those edges, ", array->Shape());
    }
    if (features) intake_.edges.Add({"features", Use::kInput});
    intake_.ReadRows(ends.name(), ends.rows(), features ? features->row_bytes() : 0, nullptr,
                     [&](uint64_t at, Batch& batch) {
                       thread_local std::vector<std::byte> buffer;
                       const auto row = static_cast<int64_t>(at);
                       NewEdge edge{End(ends, row, 0, batch), End(ends, row, 1, batch)};
                       FeatureValue value;
                       if (weights) edge.weight = static_cast<float>(weights->Number(row));
                       if (features)
                         edge.features =
                             std::span(&(value = Filled(features->Row(row, buffer))), 1);
                       batch.Add(edge);
                     });
  }

  void ReadEdges(const SparseArray& matrix) {
    Require(matrix.rows() == matrix.columns, matrix.indices.name(),
            " is of a matrix that is not square");
    if (intake_.DefiningTable() == nullptr) ReadCount(matrix.offsets.name(), matrix.rows());
    intake_.summary.Say("read", matrix.indices.name(), " as edges, weighted by ",
                        matrix.values.name());
    const int64_t row_bytes = 16 * matrix.values.rows() / (matrix.rows() + 1);
    intake_.ReadRows(
        matrix.indices.name(), matrix.rows(), row_bytes, nullptr, [&](uint64_t at, Batch& batch) {
          const auto row = static_cast<int64_t>(at);
          const auto [begin, end] = matrix.Entries(row);
          for (int64_t entry = begin; entry < end; ++entry) {
            const auto weight = static_cast<float>(matrix.values.Number(entry));
            if (weight != 0)
              batch.Add(NewEdge{Node(row, batch), Node(matrix.Index(entry), batch), 0, weight});
          }
        });
  }

 private:
  using Parser = std::function<void(int64_t, Batch&)>;

  void Read(const std::string& use, const std::string& name, int64_t rows, int64_t row_bytes,
            std::optional<Staged> feature, bool positional, const Parser& parse) {
    StagedTable& table = intake_.AddNodeTable(name, /*complete=*/!feature, positional);
    if (feature) table.Add(*std::move(feature));
    intake_.summary.Say("read", name, " as ", use, ", ", Counted(rows, "row"));
    intake_.ReadRows(name, rows, row_bytes, &table,
                     [&](uint64_t row, Batch& batch) { parse(static_cast<int64_t>(row), batch); });
    intake_.EndNodeTable(table);
  }
  void ReadNodes(const std::string& use, const NpyArray& array, std::optional<Staged> feature,
                 bool positional, const Parser& parse) {
    Read(use, array.name(), array.rows(), array.row_bytes(), std::move(feature), positional, parse);
  }

  static void AddValue(const FeatureValue& value, Batch& batch) {
    batch.Add(NewNode{.features = {&value, 1}});
  }

  // With zeros for NaN, if that was asked for.
  FeatureValue Filled(const FeatureValue& value) const {
    if (!intake_.options.zero_missing_values) return value;
    thread_local std::vector<double> numbers;
    for (double& number : AsDoubles(value, numbers)) number = std::isnan(number) ? 0 : number;
    return FeatureValue::Numbers(0, numbers);
  }

  static int64_t IdAt(const NpyArray& ids, int64_t row, int64_t column, Batch& batch) {
    const std::optional<int64_t> id = ids.Id(row, column);
    return id ? batch.Key(*id) : batch.Key(ids.Word(row, column));
  }
  // Where nodes have names, other arrays give a node by its row.
  int64_t Node(int64_t row, Batch& batch) const {
    if (!names_) return batch.Key(row);
    RequireInRange("a node's row", row, 0, names_->rows() - 1);
    return IdAt(*names_, row, 0, batch);
  }
  int64_t End(const NpyArray& ends, int64_t row, int64_t column, Batch& batch) const {
    return names_ && !ends.is_text() ? Node(ends.Integer(row, column), batch)
                                     : IdAt(ends, row, column, batch);
  }

  Intake& intake_;
  Optional names_;
};

void ReadSplits(Npz& npz, ArrayReader& reader) {
  const std::array<std::vector<std::string>, 3> stems{{{"train"}, {"val", "valid"}, {"test"}}};
  for (int split = 0; split < std::ssize(stems); ++split) {
    for (const std::string& stem : stems[split]) {
      if (const Optional mask = npz.Take({stem + "_mask", stem + "_masks"})) {
        reader.ReadMask(*mask, split);
      } else if (const Optional members =
                     npz.Take({stem + "_idx", stem + "_index", "idx_" + stem})) {
        reader.ReadMembers(members->Flat(), split);
      }
    }
  }
}

}  // namespace

bool IsNumpy(const InputFile& file, Intake& intake) {
  return intake.unpacker.Start(file, kNpyMagic.size()) == kNpyMagic;
}

void ReadNumpyTable(const TableRequest& request, Intake& intake) {
  ArrayReader reader(intake, std::nullopt);
  const InputFile& file = request.files[0];
  const bool edges = request.kind == TableKind::kEdges;
  if (const std::optional<SparseArray> matrix =
          Npz(request.files, intake.unpacker).TakeSparse({""})) {
    Require(edges || request.kind == TableKind::kFeatures, file.name,
            " is of a sparse matrix, which can only be edges or features");
    return edges ? reader.ReadEdges(*matrix) : reader.ReadFeatures(*matrix);
  }
  Require(request.files.size() == 1, "--", kTableNames[request.kind],
          " takes one array, and there are ", request.files.size(), " with ", file.name,
          "; for a .npz file with a whole graph, use: gannet import FILE");
  const NpyArray array(file.name, intake.unpacker.Whole(file));
  if (edges) return reader.ReadEdges(array, std::nullopt);
  if (request.kind == TableKind::kLabels) return reader.ReadLabels(array);
  if (request.kind == TableKind::kFeatures || array.columns() > 1)
    return reader.ReadFeatures(array);
  reader.ReadNames(array);
}

void ReadNpzGraph(const std::vector<InputFile>& members, Intake& intake) {
  Npz npz(members, intake.unpacker);
  const std::string all = Join(npz.Remaining());
  Optional names = npz.Take({"node_names"});
  if (names && names->size() == 0) names.reset();
  if (names) names = names->Flat();
  ArrayReader reader(intake, names);
  if (names) reader.ReadNames(*names);
  intake.match_rows = MatchRows::kOrder;

  if (const Optional dense =
          npz.Take({"x", "node_features", "attr_matrix", "node_feat", "features", "feat"})) {
    reader.ReadFeatures(*dense);
  } else if (const std::optional<SparseArray> sparse = npz.TakeSparse({"attr_", "attr_matrix."})) {
    reader.ReadFeatures(*sparse);
  }
  if (const Optional labels = npz.Take({"y", "node_labels", "labels", "node_label", "label"})) {
    reader.ReadLabels(*labels, npz.Take({"class_names"}));
  }
  ReadSplits(npz, reader);

  if (const std::optional<SparseArray> matrix = npz.TakeSparse({"adj_", "adj_matrix.", ""})) {
    reader.ReadEdges(*matrix);
  } else {
    const Optional in_columns = npz.Take({"edge_index"});
    const Optional ends = in_columns ? in_columns : npz.Take({"edges"});
    if (!ends) {
      Fail(ErrorCode::kInvalidArgument, members[0].name, " and the arrays beside it (", all,
           ") have no edges, which would be edge_index, edges or adj_indptr");
    }
    Optional weights = npz.Take({"edge_weight", "edge_weights"});
    if (weights) weights = weights->Flat();
    reader.ReadEdges(*ends, !in_columns, weights,
                     npz.Take({"edge_attr", "edge_feat", "edge_features"}));
  }
  if (!npz.Remaining().empty()) intake.summary.Say("ignored", Join(npz.Remaining()));
}

}  // namespace gannet::internal
