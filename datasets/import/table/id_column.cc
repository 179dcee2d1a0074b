#include "datasets/import/table/id_column.h"

#include "datasets/import/table/end_names.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// A node table is expected to start with ids. Features and labels often have none.
bool StartsWithIds(const Schema& schema, TableKind table) {
  const ColumnType& type = schema.fields[0].type;
  const bool alone = schema.fields.size() == 1;
  const bool idlike = type.kind == ValueKind::kText || (type.distinct && type.all_digits);
  if (table == TableKind::kNodes) {
    const bool integers =
        type.kind == ValueKind::kInteger && (type.all_digits || !schema.has_header);
    return idlike || integers || alone;
  }
  const bool id_and_label =
      table == TableKind::kLabels && schema.fields.size() == 2 && !type.binary;
  return !alone && (idlike || id_and_label);
}

// Such as worker_id, without repeats.
bool IsNamedLikeIds(const Field& field) {
  const bool suits =
      field.type.distinct && (field.type.all_integers || field.type.kind == ValueKind::kText);
  return suits && NamesCodes(field.name) && WordsOf(field.name).back() == "id";
}

}  // namespace

std::optional<size_t> FindIdColumn(const Schema& schema, const TableRequest& request,
                                   const PartialRoles& roles) {
  const std::string type = StemOf(request.node_type);
  std::vector<size_t> named;
  for (size_t column = 0; column < roles.size(); ++column) {
    const Field& field = schema.fields[column];
    if (roles[column] || !IsNamedLikeIds(field)) continue;
    if (!type.empty() && StemOf(field.name) == type) return column;
    named.push_back(column);
  }
  const bool first = !roles[0] && StartsWithIds(schema, request.kind);
  if (first && schema.fields[0].type.distinct) return 0;
  if (named.size() == 1) return named[0];
  return first ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace gannet::internal
