#include "datasets/import/formats/numpy/npz_graph.h"

#include "base/fail.h"
#include "datasets/import/formats/numpy/adjacency_table.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/formats/numpy/npz_splits.h"

namespace gannet::internal {
namespace {

class NpzGraphReader {
 public:
  NpzGraphReader(const std::vector<InputFile>& members, TableLoader& loader)
      : loader_(loader),
        context_(loader.context()),
        npz_(members, context_),
        contents_(
            Text(members[0].name, " and the arrays beside it (", Join(npz_.Remaining()), ")")) {}

  void Read() {
    loader_.graph().conventions().rows_in_order = true;
    ReadNodes();
    ReadNpzSplits(npz_, nodes_, loader_);
    ReadEdges();
    if (!npz_.Remaining().empty()) context_.summary.Say("ignored", Join(npz_.Remaining()));
  }

 private:
  void ReadNodes() {
    if (const auto names = npz_.Take({"node_names"}); names && names->size() > 0) {
      nodes_ = {names->size(), names->Flat()};
      loader_.Load(*IdTable(names->Flat()), {TableKind::kNodes});
    }
    if (const auto dense = npz_.Take(
            {"x", "node_features", "attr_matrix", "node_feat", "features", "feature", "feat"})) {
      nodes_.count = dense->rows();
      loader_.Load(*FeatureTable(*dense), {TableKind::kFeatures});
    } else if (const auto sparse = npz_.TakeSparse({"attr_", "attr_matrix."})) {
      nodes_.count = sparse->rows();
      loader_.Load(*FeatureTable(*sparse), {TableKind::kFeatures});
    }
    if (const auto labels = npz_.Take({"y", "node_labels", "labels", "node_label", "label"})) {
      nodes_.count = labels->rows();
      loader_.Load(*LabelTable(*labels, npz_.Take({"class_names"})), {TableKind::kLabels});
    }
  }

  void ReadAdjacency(const SparseArray& matrix) {
    // Arrays about nodes have no type, so they could be about the rows or about the columns.
    Require(!nodes_.count || (matrix.rows() == *nodes_.count && matrix.columns == *nodes_.count),
            matrix.indices.name(), " is of a matrix of the shape (", matrix.rows(), ", ",
            matrix.columns, "), and the arrays beside it have ", nodes_.count.value_or(0),
            " nodes; for nodes of two types, pass --edges SOURCE:RELATION:TARGET=FILE and "
            "--features TYPE=FILE");
    loader_.Load(*AdjacencyTable(matrix, nodes_.names, context_.unpacker), {TableKind::kEdges});
  }

  // An array with one value for each edge.
  std::optional<NpyArray> TakeEdgeValues(Role role, std::initializer_list<std::string> names) {
    if (Declines(context_.options, role)) return std::nullopt;
    const std::optional<NpyArray> array = npz_.Take(names);
    return array ? std::optional(array->Flat()) : std::nullopt;
  }

  void ReadEdges() {
    if (const auto matrix = npz_.TakeSparse({"adj_", "adj_matrix."})) return ReadAdjacency(*matrix);
    std::optional<NpyArray> ends = npz_.Take({"edge_index"});
    const bool in_rows = context_.options.edges_in_rows.value_or(!ends.has_value());
    if (!ends) ends = npz_.Take({"edges"});
    if (!ends) {
      if (const auto matrix = npz_.TakeSparse({""})) return ReadAdjacency(*matrix);
      Fail(ErrorCode::kInvalidArgument, contents_,
           " have no edges, which would be edge_index, edges or a SciPy matrix");
    }
    EdgeArrays arrays{.ends = *ends, .in_rows = in_rows, .names = nodes_.names};
    arrays.weights = TakeEdgeValues(Role::kWeight, {"edge_weight", "edge_weights"});
    arrays.types = TakeEdgeValues(Role::kType, {"edge_type", "edge_types"});
    arrays.times = TakeEdgeValues(Role::kTime,
                                  {"edge_time", "edge_times", "edge_timestamp", "edge_timestamps"});
    arrays.features = npz_.Take({"edge_attr", "edge_feat", "edge_features"});
    if (const auto table = EdgeArrayTable(arrays)) loader_.Load(*table, {TableKind::kEdges});
  }

  TableLoader& loader_;
  const ImportContext& context_;
  NpzArchive npz_;
  std::string contents_;  // For a message.
  NpzNodes nodes_;
};

}  // namespace

void ReadNpzGraph(const std::vector<InputFile>& members, TableLoader& loader) {
  NpzGraphReader(members, loader).Read();
}

}  // namespace gannet::internal
