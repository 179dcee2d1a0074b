#pragma once

#include <set>
#include <string>

#include "datasets/import/context.h"
#include "datasets/import/staging/conversion_plan.h"
#include "datasets/import/staging/staged_graph.h"
#include "datasets/import/table/role_binding.h"
#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// Stages tables of any format: it binds their roles, converts their rows, and says in the summary
// what it read. Tables about nodes come before edges, and the one that lists the nodes comes first.
class TableLoader {
 public:
  TableLoader(const ImportContext& context, StagedGraph& graph)
      : context_(context), graph_(graph) {}

  // Throws ReadAgain at the second type, so it saves time to give them all before any table.
  void AddNodeType(const std::string& type);

  void Load(const TableFormat& format, const TableRequest& request);
  // For a table that is already open.
  void Load(TableSource& source, const TableRequest& request);

  // Throws if a flag names a column that none of the tables had.
  void CheckChoices(const ImportOptions& flags) const;

  const ImportContext& context() const { return context_; }
  StagedGraph& graph() const { return graph_; }

 private:
  EarlierTables Earlier(const TableRequest& request) const;
  BoundRoles Bind(TableSource& source, const TableRequest& request);
  void LoadImpliedNodes(const TableSource& source, const std::optional<Relation>& relation);
  StagedTable& AddTable(const Schema& schema, const TableRequest& request, const BoundRoles& roles,
                        Destination& to);
  void Convert(TableSource& source, const BoundRoles& roles, const TableRequest& request,
               const ConversionPlan& plan, Destination to);

  const ImportContext& context_;
  StagedGraph& graph_;
  std::set<std::string> matched_choices_;
};

}  // namespace gannet::internal
