#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/import/table/table_source.h"

// The columns that the value of a flag stands for.
namespace gannet::internal {

// The columns with this name, or else with this name but for case and punctuation.
std::vector<size_t> ColumnsNamed(const Schema& schema, const std::string& choice);

// The columns of a choice such as "3", "3-9" or "3-last".
std::vector<size_t> ColumnsNumbered(const Schema& schema, std::string_view choice);

struct TableChoice {
  std::string column;
  bool scoped = false;  // It named this table, as in "nodes=3" or "user=age".
};
// Nothing if the choice is for another table.
std::optional<TableChoice> ChoiceFor(const Schema& schema, const TableRequest& request,
                                     const std::string& choice);

}  // namespace gannet::internal
