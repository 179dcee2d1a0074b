#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "datasets/import/staging/value_stats.h"
#include "graph_engine/build/rows.h"

namespace gannet::internal {

enum class FeatureUse : uint8_t {
  kInput,
  kLabel,  // Text, a number, or a 0 or 1 for each class.
  kSplit,  // A byte with a bit for each of kSplitNames.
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
  std::vector<ColumnInfo> columns;   // Of an input whose table has a header.
};

// What tables of nodes and of edges have in common.
struct StagedTable {
  // Returns its number.
  int Add(StagedFeature feature);
  bool Has(FeatureUse use) const;

  std::string name;
  int first_number = 0;  // Of its features.
  std::vector<StagedFeature> features;
  std::vector<ValueStats> stats;  // By number.
};

// Which nodes a table has rows for.
enum class NodeListing : uint8_t {
  kSome,
  kAll,
  kAllWithoutIds,  // A row's position says whose it is.
};

struct StagedNodes : StagedTable {
  explicit StagedNodes(const Scratch& scratch) : log(scratch) {}

  NodeListing listing = NodeListing::kSome;
  RowLog log;
};

// All edges are sorted together, so the rows of these tables are in one log, StagedGraph::edges.
struct StagedEdges : StagedTable {
  uint64_t rows = 0;
  bool values_only = false;  // Its row i has no ends, and gives features to edge i.
};

}  // namespace gannet::internal
