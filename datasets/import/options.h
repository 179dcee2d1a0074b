#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/names.h"
#include "datasets/import/table/decimal.h"
#include "datasets/label_rules.h"
#include "gannet/graph_builder.h"

// The flags of `gannet import`. docs/importing.md explains them.
namespace gannet::internal {

enum class TableKind : uint8_t { kEdges, kNodes, kFeatures, kLabels };
inline constexpr EnumNames<TableKind, 4> kTableNames{{"edges", "nodes", "features", "labels"}};

// What a file that describes itself is, where that cannot be seen.
enum class Format : uint8_t { kDetect, kEdges, kDeepGnnList, kDeepGnnJson, kDeepGnnTsv };
inline constexpr EnumNames<Format, 5> kFormatNames{
    {"detect", "edges", "deepgnn", "deepgnn-json", "deepgnn-tsv"}};

enum class Normalize : uint8_t { kNone, kRow, kColumn };
inline constexpr EnumNames<Normalize, 3> kNormalizeNames{{"none", "row", "column"}};

// How rows without ids find their nodes: by the node table's order, or by number.
enum class MatchRows : uint8_t { kDetect, kOrder, kId };
inline constexpr EnumNames<MatchRows, 3> kMatchRowsNames{{"detect", "order", "id"}};

// What becomes of a feature that is empty or NaN.
enum class MissingValues : uint8_t { kKeep, kZero, kError };
inline constexpr EnumNames<MissingValues, 3> kMissingValuesNames{{"keep", "zero", "error"}};

// How a table lists the values of sparse features that are not zero.
enum class SparseForm : uint8_t { kDetect, kNone, kTriplets, kIndexLists, kJson };
inline constexpr EnumNames<SparseForm, 5> kSparseFormNames{
    {"detect", "none", "triplets", "index-lists", "json"}};

// What a column is used for. The names are the flags that choose one.
enum class Role : uint8_t {
  kSource,
  kTarget,
  kWeight,
  kType,
  kRemoved,
  kEdgeLabel,
  kEdgeFeature,
  kTime,
  kSplit,
  kTrainMask,
  kValMask,
  kTestMask,
  kIgnored,
  kId,
  kLabel,
  kNodeWeight,
  kNodeType,
  kFeature,
  // These have no flag.
  kKept,       // Stored as a feature of its own: a category, a set, a time or text.
  kDirection,  // Gephi's "Directed" or "Undirected".
};
inline constexpr EnumNames<Role, 18> kRoleFlags{
    {"--source-column", "--target-column", "--weight-column", "--type-column", "--removed-column",
     "--edge-label-column", "--edge-feature-columns", "--time-column", "--split-column",
     "--train-mask-column", "--val-mask-column", "--test-mask-column", "--ignore-columns",
     "--id-column", "--label-column", "--node-weight-column", "--node-type-column",
     "--feature-columns"}};

// In the order of kSplitNames.
inline constexpr std::array kMaskRoles{Role::kTrainMask, Role::kValMask, Role::kTestMask};

constexpr int SplitOfMask(Role mask) {
  return static_cast<int>(mask) - static_cast<int>(Role::kTrainMask);
}
// The roles from kTime to kIgnored are for tables of edges and of nodes alike.
constexpr bool IsSharedRole(Role role) { return role >= Role::kTime && role <= Role::kIgnored; }
constexpr bool IsRoleIn(Role role, TableKind table) {
  return IsSharedRole(role) || (role < Role::kTime) == (table == TableKind::kEdges);
}
constexpr bool IsLabelRole(Role role) { return role == Role::kLabel || role == Role::kEdgeLabel; }
constexpr bool IsFeatureRole(Role role) {
  return role == Role::kFeature || role == Role::kEdgeFeature;
}
constexpr bool IsSplitRole(Role role) { return role >= Role::kSplit && role <= Role::kTestMask; }
constexpr bool TakesManyColumns(Role role) {
  return IsFeatureRole(role) || IsLabelRole(role) || role == Role::kIgnored || role == Role::kKept;
}

// For each role: names, numbers from 1 and ranges such as "3-9", or the one word "none". Each
// may start with the table that it is for, as in "nodes=3" or "user=age".
using ColumnChoices = std::map<Role, std::vector<std::string>>;

// What is not set is detected.
struct TextOptions {
  std::optional<char> separator;  // A space stands for any run of blanks.
  std::optional<bool> header;
  std::optional<std::string> comments;  // The characters that start a comment line.
  std::optional<int64_t> skip_lines;
  Decimal decimal = Decimal::kDetect;
  std::string encoding;  // Empty for UTF-8, or what a byte order mark declares.
};

struct DeepGnnOptions {
  std::optional<int> input_feature;
  std::optional<int> label_feature;
  // What an edge list leaves out, such as "edge_weight" or "node_features".
  std::map<std::string, std::string> defaults;
};

inline constexpr std::array<const char*, 3> kSplitNames{"train", "val", "test"};

struct TableFormat;

struct ImportOptions {
  std::filesystem::path path;  // Either this, or `tables`.
  Format format = Format::kDetect;
  std::array<std::vector<std::filesystem::path>, 4> tables;  // By TableKind, like `text`.
  // A stored graph, to which the tables add. The other two list what to take out of it first.
  std::filesystem::path base;
  std::vector<std::filesystem::path> removed_nodes;
  std::vector<std::filesystem::path> removed_edges;

  std::array<TextOptions, 4> text;
  ColumnChoices columns;
  std::map<std::string, ColumnKind> column_kinds;  // By the columns' names.
  bool text_ids = false;
  MissingValues missing_values = MissingValues::kKeep;
  int64_t first_id = 0;  // Of the node in the first row of a table without ids.
  MatchRows match_rows = MatchRows::kDetect;
  std::optional<bool> edges_in_rows;  // Whether a 2 x 2 array is (E, 2).
  SparseForm sparse_features = SparseForm::kDetect;
  std::string time_format;  // As strptime takes it. Empty to detect it.
  DeepGnnOptions deepgnn;

  std::optional<std::vector<std::string>> missing_labels;
  std::string label_separator;
  LabelKind label_kind = LabelKind::kDetect;
  Spellings spellings = Spellings::kRefuse;  // Of classes and of types.
  int64_t split_index = 0;
  std::vector<std::string> split_values;  // Empty, or one for each of kSplitNames, like the next.
  std::vector<std::string> split_types;
  std::array<double, 3> split_ratios{0.6, 0.2, 0.2};
  uint64_t seed = 0;

  Normalize normalize = Normalize::kNone;
  std::optional<DType> feature_dtype;
  bool structural_features = true;

  int64_t max_unpacked = 0;  // In bytes; 0 for the default.
  std::filesystem::path output;
  // Formats to try before the built-in ones.
  std::vector<const TableFormat*> table_formats;
  // Without the features and the type names, which the input gives. With `base`, 0 shards stand for
  // as many as that graph has.
  BuildOptions build;
  // Told what is being done and, where that is known, what share of it is done.
  std::function<void(const std::string& stage, std::optional<double> done)> progress;
};

}  // namespace gannet::internal
