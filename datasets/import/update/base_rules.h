#pragma once

#include "datasets/import/formats/table_formats.h"
#include "datasets/import/update/base_graph.h"
#include "datasets/import/update/import_record.h"

// What the old graph settles for an update: its flags, and its types.
namespace gannet::internal {

// The graph's own record or, if it has none, what its content shows.
ImportRecord RecordOf(const BaseGraph& base);

// The options to read the update with. Throws if a given flag contradicts the old graph.
ImportOptions OptionsOfUpdate(const ImportOptions& given, const BaseGraph& base,
                              const ImportRecord& record);

// Whether the graph's nodes got their types from their tables, and not from a column.
bool HasDeclaredTypes(const BaseGraph& base);

// Gives the tables the types and relations that the old graph has for them. Throws for a type of
// node that it lacks.
void MatchTypes(const BaseGraph& base, GivenTables& tables);

// The names by which tables give the old graph's types, by their numbers. Empty if it has no types.
std::map<TypeId, std::string> StoredTypeNames(const GraphInfo& info, Scope scope);

}  // namespace gannet::internal
