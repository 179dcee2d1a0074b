#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "datasets/import/table/schema.h"

namespace gannet::internal {

// An import starts on what the first rows of each table show, since that is nearly always right and
// takes one pass. Where the rest shows otherwise, it notes that here, and starts again.
struct Corrections {
  // Not every id is an integer. This says which was the first.
  std::string first_name;
  // There are several types of node, so every node is named TYPE:ID.
  bool several_types = false;
  // What all the rows of some columns hold, by the table's name.
  std::map<std::string, std::map<size_t, ColumnType>> column_types;
  // The names of a table and of a column of numbers that repeats the label.
  std::set<std::pair<std::string, std::string>> label_copies;
};

// Thrown once the corrections have grown.
struct ReadAgain {};

}  // namespace gannet::internal
