#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/import/formats/csv/layout_detection.h"
#include "datasets/import/staging/staged_graph.h"

namespace gannet::internal {

struct TableRequest {
  TableKind kind;
  std::vector<InputFile> files;  // The parts of one table.
  TextOptions text;
  ColumnChoices choices;
  bool has_labels = true;  // False if another table has them; the next likewise.
  bool has_features = true;
  bool for_edges = false;    // A table of features, with a row for each edge.
  std::optional<int> split;  // Its nodes are in this one of kSplitNames.
};

struct Column {
  std::string name;  // Empty without a header.
  size_t number;     // From 1.
  Profile profile;
  std::optional<Role> role;
  bool chosen = false;  // By a flag.
  Decimal decimal = Decimal::kDetect;
  int feature = 0;  // Where its values go.

  // Such as: column 3 ("weight").
  std::string Describe() const;
};

// Gives every column its role: from the flags, from its name, or from its place and its cells.
std::vector<Column> AssignColumns(const Sample& sample, const TableRequest& request,
                                  Intake& intake);

// For the summary.
std::string DescribeColumns(const std::vector<Column>& columns);

}  // namespace gannet::internal
