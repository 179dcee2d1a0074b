#include "datasets/import/table/schema.h"

#include "base/quoted.h"

namespace gannet::internal {

ColumnType ColumnType::Declared(ValueKind kind, size_t width) {
  return {.kind = kind,
          .width = width,
          .all_integers = kind == ValueKind::kInteger,
          .all_digits = kind == ValueKind::kInteger,
          .binary = kind == ValueKind::kBoolean};
}

std::string Schema::Describe(size_t column) const { return DescribeColumn(fields[column], column); }

std::string DescribeColumn(const Field& field, size_t position) {
  if (field.name.empty()) return Text("column ", position + 1);
  return Text("column ", position + 1, " (", Quoted(field.name), ")");
}

}  // namespace gannet::internal
