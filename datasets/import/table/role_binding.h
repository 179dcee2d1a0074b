#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

struct BoundRoles {
  bool Has(Role role) const { return ColumnOf(role) < columns.size(); }
  // The first, or the number of columns if there is none.
  size_t ColumnOf(Role role) const;

  std::vector<Binding> columns;           // One for each field of the schema.
  std::set<std::string> matched_choices;  // The ChoiceText of those that named a column here.
};

// Gives every column its role. Unless the format declares the roles, the first of these to speak
// decides: a flag, the file's own declaration, a usual name, a possible name, and the column's
// place and type.
BoundRoles BindRoles(const Schema& schema, const TableRequest& request,
                     const EarlierTables& earlier, const ImportOptions& options);

// As it was typed, such as "--label-column 3".
std::string ChoiceText(Role role, const std::string& choice);
// The same for one of --column-kinds.
std::string KindChoiceText(const std::string& column);

// For the summary.
std::string DescribeRoles(const Schema& schema, std::span<const Binding> bindings);

}  // namespace gannet::internal
