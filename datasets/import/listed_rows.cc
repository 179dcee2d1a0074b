#include "datasets/import/listed_rows.h"

#include <algorithm>
#include <map>

#include "datasets/import/formats/row_scan.h"
#include "datasets/import/formats/table_formats.h"
#include "datasets/import/staging/cell_values.h"
#include "datasets/import/table/role_binding.h"

namespace gannet::internal {
namespace {

std::string IdIn(TableColumn& column, size_t row, bool named) {
  if (int64_t id = 0; !named && column.AsInteger(row, id)) return Text(id);
  return std::string(column.AsName(row));
}

}  // namespace

void ScanListedEdges(const TableRequest& request, const EarlierTables& earlier,
                     const ImportContext& context, const std::vector<Role>& wanted,
                     const std::function<void(const ListedEdge&)>& visit) {
  const auto table = TableFormatOf(request.files[0], context).open(request, earlier, context);
  if (table == nullptr) return;
  const BoundRoles roles = BindRoles(table->schema(), request, earlier, context.options);
  std::vector used{roles.ColumnOf(Role::kSource), roles.ColumnOf(Role::kTarget)};
  std::map<Role, size_t> others;
  for (const Role role : wanted) {
    if (roles.Has(role)) used.push_back(others[role] = roles.ColumnOf(role));
  }
  ScanRows(*table, used, [&](std::span<TableColumn* const> columns, size_t row) {
    ListedEdge edge{IdIn(*columns[used[0]], row, earlier.named),
                    IdIn(*columns[used[1]], row, earlier.named)};
    for (const auto& [role, place] : others) {
      TableColumn& column = *columns[place];
      if (role == Role::kType) {
        edge.type = column.AsText(row);
      } else if (role == Role::kTime) {
        edge.time = TimeIn(column, row, table->schema().fields[place], context.options,
                           "leave the column out");
      } else {
        edge.split_bits = SplitBitsOf(column.AsText(row), context.options, /*edges=*/true);
      }
    }
    visit(edge);
  });
}

void ScanListedNodes(const TableRequest& request, const EarlierTables& earlier,
                     const ImportContext& context,
                     const std::function<void(const std::string& id)>& visit) {
  const auto table = TableFormatOf(request.files[0], context).open(request, earlier, context);
  if (table == nullptr) return;
  const Schema& schema = table->schema();
  size_t column = 0;
  if (schema.fields.size() > 1) {
    column = BindRoles(schema, request, earlier, context.options).ColumnOf(Role::kId);
    Require(column < schema.fields.size(), schema.name,
            " has no column of ids; call that column id, or leave the others out");
  }
  ScanRows(*table, {column}, [&](std::span<TableColumn* const> columns, size_t row) {
    visit(IdIn(*columns[column], row, earlier.named));
  });
}

}  // namespace gannet::internal
