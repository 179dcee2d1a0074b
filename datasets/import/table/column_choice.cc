#include "datasets/import/table/column_choice.h"

#include <algorithm>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {

std::vector<size_t> ColumnsNamed(const Schema& schema, const std::string& choice) {
  std::vector<size_t> found;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    if (schema.fields[i].name == choice) found.push_back(i);
  }
  if (!found.empty()) return found;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const std::string& name = schema.fields[i].name;
    if (!name.empty() && Simplified(name) == Simplified(choice)) found.push_back(i);
  }
  return found;
}

std::vector<size_t> ColumnsNumbered(const Schema& schema, std::string_view choice) {
  const int64_t count = std::ssize(schema.fields);
  const auto number = [&](std::string_view text) {
    return text == "last" ? count : ParseInteger(text).value_or(0);
  };
  const size_t dash = choice.find('-');
  const int64_t first = number(choice.substr(0, dash));
  const int64_t last = dash == choice.npos ? first : number(choice.substr(dash + 1));
  if (first < 1 || last > count) return {};
  std::vector<size_t> found;
  for (int64_t i = first; i <= last; ++i) found.push_back(i - 1);
  return found;
}

std::optional<TableChoice> ChoiceFor(const Schema& schema, const TableRequest& request,
                                     const std::string& choice) {
  const size_t equals = choice.find('=');
  if (equals == std::string::npos || std::ranges::count(schema.fields, choice, &Field::name) > 0) {
    return TableChoice{choice};
  }
  const std::string table = choice.substr(0, equals);
  const bool here = table == kTableNames[request.kind] ||
                    (!table.empty() && table == request.node_type) ||
                    (request.relation && table == request.relation->name);
  if (!here) return std::nullopt;
  return TableChoice{choice.substr(equals + 1), /*scoped=*/true};
}

}  // namespace gannet::internal
