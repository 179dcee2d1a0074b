#include "graph_engine/query/type_names.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/fail.h"
#include "base/quoted.h"
#include "gannet/graph.h"

namespace gannet {
namespace internal {
namespace {

// SOURCE:RELATION:TARGET for an edge type whose ends are known, and otherwise the type's name.
std::string FullTypeName(const GraphInfo& info, Scope scope, TypeId type) {
  const std::string& name = TypeNamesOf(info, scope)[type];
  if (scope == Scope::kNode || type >= std::ssize(info.edge_type_ends)) return name;
  const auto end_name = [&](TypeId end) {
    const bool named = end >= 0 && end < std::ssize(info.node_type_names);
    return named ? info.node_type_names[end] : std::to_string(end);
  };
  const std::string before = end_name(info.edge_type_ends[type].source) + ':';
  const std::string after = ':' + end_name(info.edge_type_ends[type].target);
  if (name.starts_with(before) && name.ends_with(after)) return name;
  return before + name + after;
}

std::optional<TypeId> TypeSpeltBy(std::string_view text) {
  TypeId type = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), type);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return type;
}

[[noreturn]] void FailForUnknownType(const GraphInfo& info, Scope scope, std::string_view name) {
  constexpr size_t kMostShown = 50;
  std::vector<std::string> known;
  for (const std::string& one : TypeNamesOf(info, scope)) {
    const std::string full = FullTypeName(info, scope, static_cast<TypeId>(known.size()));
    known.push_back(Printable(one) + (full == one ? "" : " (" + Printable(full, 200) + ")"));
  }
  const bool named = !known.empty();
  if (!named) {
    const auto& counts = scope == Scope::kNode ? info.nodes_by_type : info.edges_by_type;
    for (const auto& [type, count] : counts) known.push_back(std::to_string(type));
  }
  if (known.size() > kMostShown) {
    known[kMostShown] = Text("and ", known.size() - kMostShown, " more");
    known.resize(kMostShown + 1);
  }
  Fail(ErrorCode::kNotFound, "the graph has no ", kScopeNames[scope], " type ", Quoted(name),
       named ? "; it has " : "; its types have only numbers: ",
       known.empty() ? "none" : Join(known));
}

}  // namespace

const std::vector<std::string>& TypeNamesOf(const GraphInfo& info, Scope scope) {
  return scope == Scope::kNode ? info.node_type_names : info.edge_type_names;
}

TypeId FindType(const GraphInfo& info, Scope scope, std::string_view name) {
  const std::vector<std::string>& names = TypeNamesOf(info, scope);
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    const auto type = static_cast<TypeId>(found - names.begin());
    if (std::find(found + 1, names.end(), name) == names.end()) return type;
    Fail(ErrorCode::kInvalidArgument, "several ", kScopeNames[scope], " types are named ",
         Quoted(name), "; give the number of one, or a full name such as ",
         Quoted(FullTypeName(info, scope, type)));
  }
  for (TypeId type = 0; type < std::ssize(names); ++type) {
    if (FullTypeName(info, scope, type) == name) return type;
  }
  const std::optional<TypeId> number = TypeSpeltBy(name);
  if (!number) FailForUnknownType(info, scope, name);
  RequireInRange("a type", *number, 0, kMaxTypeId);
  return *number;
}

Array<TypeId> TypeNumbers(const GraphInfo& info, Scope scope, const TypeList& types) {
  Array<TypeId> numbers(types.begin(), types.end());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (const std::string* name = types.NameAt(i)) numbers[i] = FindType(info, scope, *name);
  }
  return numbers;
}

}  // namespace internal

TypeId Graph::NodeType(std::string_view name) const {
  return internal::FindType(info(), internal::Scope::kNode, name);
}

TypeId Graph::EdgeType(std::string_view name) const {
  return internal::FindType(info(), internal::Scope::kEdge, name);
}

}  // namespace gannet
