#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gannet/graph_info.h"
#include "gannet/type_list.h"
#include "graph_engine/schema.h"

// The one rule by which C++, Python and the shell turn a type's name into its number.
namespace gannet::internal {

// By TypeId. Empty where types are only numbers.
const std::vector<std::string>& TypeNamesOf(const GraphInfo& info, Scope scope);

// As Graph::NodeType and Graph::EdgeType describe it.
TypeId FindType(const GraphInfo& info, Scope scope, std::string_view name);

// The list with its names looked up. Its numbers stay as they are.
Array<TypeId> TypeNumbers(const GraphInfo& info, Scope scope, const TypeList& types);

}  // namespace gannet::internal
