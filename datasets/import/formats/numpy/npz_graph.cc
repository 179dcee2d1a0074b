#include "datasets/import/formats/numpy/npz_graph.h"

#include <array>
#include <utility>

#include "base/fail.h"
#include "datasets/import/formats/numpy/adjacency_table.h"
#include "datasets/import/formats/numpy/array_tables.h"

namespace gannet::internal {
namespace {

class NpzGraphReader {
 public:
  NpzGraphReader(const std::vector<InputFile>& members, TableLoader& loader)
      : loader_(loader),
        context_(loader.context()),
        npz_(members, context_.unpacker),
        contents_(
            Text(members[0].name, " and the arrays beside it (", Join(npz_.Remaining()), ")")) {}

  void Read() {
    loader_.graph().conventions().rows_in_order = true;
    ReadNodes();
    ReadSplits();
    ReadEdges();
    if (!npz_.Remaining().empty()) context_.summary.Say("ignored", Join(npz_.Remaining()));
  }

 private:
  void ReadNodes() {
    if (const auto names = npz_.Take({"node_names"}); names && names->size() > 0) {
      names_ = names->Flat();
      loader_.Load(*IdTable(*names_), {TableKind::kNodes});
    }
    if (const auto dense =
            npz_.Take({"x", "node_features", "attr_matrix", "node_feat", "features", "feat"})) {
      loader_.Load(*FeatureTable(*dense), {TableKind::kFeatures});
    } else if (const auto sparse = npz_.TakeSparse({"attr_", "attr_matrix."})) {
      loader_.Load(*FeatureTable(*sparse), {TableKind::kFeatures});
    }
    if (const auto labels = npz_.Take({"y", "node_labels", "labels", "node_label", "label"})) {
      loader_.Load(*LabelTable(*labels, npz_.Take({"class_names"})), {TableKind::kLabels});
    }
  }

  void ReadSplits() {
    const std::array<std::pair<int, std::string>, 4> stems{
        {{0, "train"}, {1, "val"}, {1, "valid"}, {2, "test"}}};
    for (const auto& [split, stem] : stems) {
      if (const auto masks = npz_.Take({stem + "_mask", stem + "_masks"})) {
        loader_.Load(*MaskTable(ChosenMask(*masks, split), split), {TableKind::kLabels});
      } else if (const auto members = npz_.Take({stem + "_idx", stem + "_index", "idx_" + stem})) {
        loader_.Load(*SplitMemberTable(members->Flat(), split, names_),
                     {.kind = TableKind::kLabels, .split = split});
      }
    }
  }

  // An array may have several masks, as its rows or as its columns.
  bool HasRowForEachNode(const NpyArray& masks) const {
    const StagedNodes* nodes = loader_.graph().DefiningTable();
    if (nodes == nullptr) return masks.rows() >= masks.columns();
    // A name in the plural, such as train_masks, is Yandex's, which has a row for each mask.
    if (masks.rows() == masks.columns() && masks.name().ends_with("s.npy")) return false;
    return std::cmp_equal(masks.rows(), nodes->log.size());
  }

  NpyArray ChosenMask(NpyArray masks, int split) const {
    if (!HasRowForEachNode(masks)) masks = masks.Transposed();
    const int64_t index = context_.options.split_index;
    Require(index < masks.columns(), masks.name(), " has ", Counted(masks.columns(), "split"),
            ", so --split-index must be below that");
    if (split == 0 && masks.columns() > 1) {
      context_.summary.Note("there are ", masks.columns(), " splits, and number ", index,
                            " was taken; see --split-index");
    }
    return masks.OneColumn(index);
  }

  void ReadEdges() {
    if (const auto matrix = npz_.TakeSparse({"adj_", "adj_matrix.", ""})) {
      return loader_.Load(*AdjacencyTable(*matrix, names_), {TableKind::kEdges});
    }
    std::optional<NpyArray> ends = npz_.Take({"edge_index"});
    const bool in_rows = context_.options.edges_in_rows.value_or(!ends.has_value());
    if (!ends) ends = npz_.Take({"edges"});
    if (!ends) {
      Fail(ErrorCode::kInvalidArgument, contents_,
           " have no edges, which would be edge_index, edges or adj_indptr");
    }
    EdgeArrays arrays{.ends = *ends, .in_rows = in_rows, .names = names_};
    if (const auto weights = npz_.Take({"edge_weight", "edge_weights"})) {
      arrays.weights = weights->Flat();
    }
    arrays.features = npz_.Take({"edge_attr", "edge_feat", "edge_features"});
    if (const auto table = EdgeArrayTable(arrays)) loader_.Load(*table, {TableKind::kEdges});
  }

  TableLoader& loader_;
  const ImportContext& context_;
  NpzArchive npz_;
  std::string contents_;  // For a message.
  std::optional<NpyArray> names_;
};

}  // namespace

void ReadNpzGraph(const std::vector<InputFile>& members, TableLoader& loader) {
  NpzGraphReader(members, loader).Read();
}

}  // namespace gannet::internal
