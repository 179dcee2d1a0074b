#include "datasets/import/formats/numpy/npz_splits.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/fail.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/table/columnar_table.h"
#include "datasets/import/table/number_column.h"

namespace gannet::internal {
namespace {

// 1 where an array has a certain value, and 0 elsewhere.
class EqualsColumn final : public NumberColumn {
 public:
  EqualsColumn(NpyArray array, int64_t value) : array_(std::move(array)), value_(value) {}

  FeatureValue Numbers(size_t row) override {
    equal_ = array_.Integer(static_cast<int64_t>(row)) == value_ ? 1 : 0;
    return FeatureValue::Numbers(0, std::span(&equal_, 1));
  }

 private:
  NpyArray array_;
  int64_t value_;
  int64_t equal_ = 0;
};

bool AllWithin(const NpyArray& vector, double lowest, double highest) {
  if (vector.is_text()) return false;
  for (int64_t row = 0; row < vector.rows(); ++row) {
    const double value = vector.Number(row);
    if (value < lowest || value > highest) return false;
  }
  return true;
}

bool SoundsLikeSplit(const std::string& name) {
  static const std::set<std::string> kWords{"train", "training", "val",    "valid", "validation",
                                            "test",  "split",    "splits", "mask",  "masks"};
  const std::vector<std::string> words = absl::StrSplit(name, absl::ByAnyChar("_-. 0123456789"));
  return std::ranges::any_of(words, [](const std::string& word) { return kWords.contains(word); });
}

class NpzSplitReader {
 public:
  NpzSplitReader(NpzArchive& npz, const NpzNodes& nodes, TableLoader& loader)
      : npz_(npz), nodes_(nodes), loader_(loader), context_(loader.context()) {}

  void Read() {
    if (Declines(context_.options, Role::kSplit)) return ReadNodeTypes(/*may_be_split=*/false);
    const std::array<std::pair<int, std::string>, 5> stems{
        {{0, "train"}, {1, "val"}, {1, "valid"}, {1, "validation"}, {2, "test"}}};
    for (const auto& [split, stem] : stems) {
      const std::optional<NpyArray> array =
          npz_.Take({stem + "_mask", stem + "_masks", stem + "_idx", stem + "_index",
                     stem + "_indices", "idx_" + stem, "mask_" + stem});
      if (array) ReadSplit(*array, split);
    }
    ReadNodeTypes(/*may_be_split=*/found_.empty() && context_.options.split_types.empty());
    CheckRemaining();
  }

 private:
  // Names are no guide: DGraph's "masks" list the nodes.
  bool IsMask(const NpyArray& array) const {
    if (array.is_boolean() || (array.rows() > 1 && array.columns() > 1)) return true;
    // A list has no node twice, so it has at most two values that are 0 or 1.
    return AllWithin(array.Flat(), 0, 1) && (array.size() > 2 || array.size() == nodes_.count);
  }

  void ReadSplit(const NpyArray& array, int split) {
    found_.insert(split);
    if (array.size() == 0) return;
    if (IsMask(array)) {
      loader_.Load(*MaskTable(ChosenMask(array, split), split), {TableKind::kLabels});
    } else {
      loader_.Load(*SplitMemberTable(array.Flat(), split, nodes_.names),
                   {.kind = TableKind::kLabels, .split = split});
    }
  }

  // An array may have several masks, as its rows or as its columns.
  bool HasRowForEachNode(const NpyArray& masks) const {
    if (!nodes_.count) return masks.rows() >= masks.columns();
    // A name in the plural, such as train_masks, is Yandex's, which has a row for each mask.
    if (masks.rows() == masks.columns() && masks.name().ends_with("s.npy")) return false;
    return masks.rows() == *nodes_.count;
  }

  NpyArray ChosenMask(NpyArray masks, int split) const {
    const bool vector = masks.columns() == 1;
    if (!vector && !HasRowForEachNode(masks)) masks = masks.Transposed();
    const int64_t index = context_.options.split_index;
    Require(index < masks.columns(), masks.name(), " has ", Counted(masks.columns(), "split"),
            ", so --split-index must be below that");
    if (split == 0 && masks.columns() > 1) {
      context_.summary.Note("there are ", masks.columns(), " splits, and number ", index,
                            " was taken; see --split-index");
    }
    return masks.OneColumn(index);
  }

  void ReadNodeTypes(bool may_be_split) {
    if (Declines(context_.options, Role::kNodeType)) return;
    const std::optional<NpyArray> taken = npz_.Take({"node_types", "node_type"});
    if (!taken) return;
    const NpyArray types = taken->Flat();
    if (may_be_split && AllWithin(types, 1, 3)) {
      const bool reddit = types.name().ends_with("reddit_data.npz/node_types.npy");
      Require(reddit, types.name(),
              " has the values 1 to 3, which in DGL's Reddit mean train, val and test; pass "
              "--split-types 1,2,3 if they do here, or --split-column none if they are only types");
      return ReadRedditSplit(types);
    }
    loader_.Load(*NodeTypeTable(types), {TableKind::kLabels});
  }

  void ReadRedditSplit(const NpyArray& types) {
    ColumnarTable table(ArraySchema(types.name()), types.rows());
    table.AddDescription(types.name() + " as the split of DGL's Reddit: 1 train, 2 val, 3 test");
    for (const Role mask : kMaskRoles) {
      const int split = SplitOfMask(mask);
      table.AddColumn({.type = ColumnType::Declared(ValueKind::kInteger), .role = mask},
                      [&types, split] { return std::make_unique<EqualsColumn>(types, split + 1); });
      found_.insert(split);
    }
    loader_.Load(table, {TableKind::kLabels});
  }

  void CheckRemaining() const {
    std::vector<std::string> names = npz_.Remaining();
    std::erase_if(names, [](const std::string& name) { return !SoundsLikeSplit(name); });
    if (names.empty()) return;
    Require(found_.size() == kSplitNames.size() || !context_.options.split_types.empty(),
            "cannot tell what split is in ", Join(names),
            "; name the arrays train_mask, val_mask and test_mask, or pass --split-column none to "
            "draw a split at random");
    context_.summary.Note("another split may be in ", Join(names), ", which was not read");
  }

  NpzArchive& npz_;
  const NpzNodes& nodes_;
  TableLoader& loader_;
  const ImportContext& context_;
  std::set<int> found_;  // Of kSplitNames.
};

}  // namespace

void ReadNpzSplits(NpzArchive& npz, const NpzNodes& nodes, TableLoader& loader) {
  NpzSplitReader(npz, nodes, loader).Read();
}

}  // namespace gannet::internal
