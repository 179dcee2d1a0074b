#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gannet/types.h"

namespace gannet {

// How a feature is stored. Dense and sparse ones can each be read in either form.
enum class FeatureKind : uint8_t { kDense, kSparse, kString };

// What the values of a column mean.
enum class ColumnKind : uint8_t {
  kNumber,
  kVector,
  kCategory,
  kSet,   // Of categories, as one string with | between them. \\ and \| stand for \ and |.
  kTime,  // An int64, which is kAlways where it is missing.
  kText,
};

// A column of the table that a feature came from. A column of vectors is wider than 1.
struct ColumnInfo {
  std::string name;
  int64_t width = 1;
  ColumnKind kind = width == 1 ? ColumnKind::kNumber : ColumnKind::kVector;

  bool operator==(const ColumnInfo&) const = default;
};

struct FeatureInfo {
  std::string name;
  FeatureKind kind = FeatureKind::kDense;
  DType dtype = DType::kFloat32;  // Unused for strings.
  int64_t width = 1;              // Numbers in a row. Unused for strings.
  bool temporal = false;          // Values have creation and removal times.
  // Makes the feature a label, of signed integers: an index into these names or, where a node may
  // have several classes, a 0 or 1 for each. -1 stands for no label.
  std::vector<std::string> classes;
  // Empty for values as they were given. Otherwise "row-sum": each row divided by the sum of its
  // absolute values; "column": (value - offset) * factor; or "structural": derived from the edges.
  std::string scaling;
  std::vector<float> column_offsets;
  std::vector<float> column_factors;
  // Empty, or the columns that lie side by side in a row. A run finds them by name in another
  // graph.
  std::vector<ColumnInfo> columns;
  // Some numbers may be missing. Those are NaN, as is a dense row that was not given. For floats.
  bool missing = false;
  // It is kept to be looked up, and is no input to a model: an identifier, or a copy of the label.
  bool withheld = false;
  // Empty, or the types of the nodes or edges that have it, ascending. It takes no space for those
  // before the first and after the last of them.
  std::vector<TypeId> types;

  bool operator==(const FeatureInfo&) const = default;
};

// The node types that the edges of one type join. In an undirected graph they run both ways.
struct EdgeEnds {
  TypeId source = 0;
  TypeId target = 0;

  bool operator==(const EdgeEnds&) const = default;
};

struct GraphInfo {
  // Equal for two copies of one stored graph, different once the content or the sharding differs.
  std::string identity;
  int64_t nodes = 0;
  int64_t edges = 0;  // Directed: an undirected edge counts twice.
  int shards = 0;
  std::map<TypeId, int64_t> nodes_by_type;
  std::map<TypeId, int64_t> edges_by_type;
  bool named = false;     // Nodes have names.
  bool weighted = false;  // Some edge has a weight other than 1.
  bool temporal = false;  // Some edge has a creation or removal time.
  std::vector<FeatureInfo> node_features;
  std::vector<FeatureInfo> edge_features;
  std::map<std::string, int64_t> splits;     // Sizes, by name: usually "train", "val" and "test".
  std::vector<std::string> node_type_names;  // By TypeId; empty where types are only numbers.
  std::vector<std::string> edge_type_names;
  std::vector<EdgeEnds> edge_type_ends;  // By TypeId; empty unless the relations were declared.
  // The number of edges in each split, by name. An edge's split is its feature "split".
  std::map<std::string, int64_t> edge_splits;
};

}  // namespace gannet
