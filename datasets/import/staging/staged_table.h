#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/staging/value_stats.h"
#include "datasets/import/table/schema.h"
#include "graph_engine/build/rows.h"

namespace gannet::internal {

enum class FeatureUse : uint8_t {
  kInput,
  kLabel,  // Text, a number, or a 0 or 1 for each class.
  kSplit,  // A byte with a bit for each of kSplitNames.
  kTime,   // Of a node.
  kOther,
};

// A feature as a reader found it.
struct StagedFeature {
  std::string name;
  FeatureUse use = FeatureUse::kOther;
  bool text = false;
  int number = 0;                    // In FeatureValue.
  int64_t width = 0;                 // The least; the values may need more.
  bool exact = false;                // Keep the dtype, rather than store floats.
  std::vector<std::string> classes;  // Of a label that is an index or has several columns.
  std::vector<ColumnInfo> columns;   // Of an input whose table has a header, or its one column.
  bool chosen = false;               // By a flag, so no guess may overrule it.
  bool withheld = false;
  bool kind_is_open = false;           // Its text may be a category, a set or an identifier.
  Decimal decimal = Decimal::kDetect;  // Of a label that is text.
};

// What tables of nodes and of edges have in common.
struct StagedTable {
  // Returns its number.
  int Add(StagedFeature feature);
  // Null if there is none.
  const StagedFeature* Find(FeatureUse use) const;
  bool Has(FeatureUse use) const { return Find(use) != nullptr; }
  ValueStats StatsOf(const StagedFeature& feature) const;

  std::string name;
  int first_number = 0;  // Of its features.
  std::vector<StagedFeature> features;
  std::vector<ValueStats> stats;  // By number.
  // Whether it says these of its rows. The rows cannot tell, since they may all have the default.
  bool gives_types = false;
  bool gives_weights = false;
  bool gives_times = false;
};

// Which nodes a table has rows for.
enum class NodeListing : uint8_t {
  kSome,
  kAll,
  kAllWithoutIds,  // A row's position says whose it is.
};

struct StagedNodes : StagedTable {
  explicit StagedNodes(const Scratch& scratch) : log(scratch) {}

  std::string type;  // Empty in a graph whose tables have no types.
  NodeListing listing = NodeListing::kSome;
  bool omits_zero_rows = false;  // As in Schema.
  RowLog log;
};

// All edges are sorted together, so the rows of these tables are in one log, StagedGraph::edges.
struct StagedEdges : StagedTable {
  std::optional<Relation> relation;
  // The names of its two columns of ids, where they may be of two kinds of node.
  std::optional<Relation> suspected;
  uint64_t first_row = 0;  // In the log.
  uint64_t rows = 0;
  bool values_only = false;  // Its row i has no ends, and gives features to edge i.
};

}  // namespace gannet::internal
