#include "datasets/import/update/base_rules.h"

#include <algorithm>

#include "base/quoted.h"
#include "datasets/row_scaling.h"
#include "graph_engine/query/engine.h"

namespace gannet::internal {
namespace {

bool IsSymmetric(const BaseGraph& base) {
  return Engine::Of(base.graph()).content().symmetric.value_or(false);
}

bool HasNodeColumns(const GraphInfo& info, std::optional<TypeId> type) {
  return std::ranges::any_of(info.node_features, [&](const FeatureInfo& feature) {
    return feature.name != "label" && feature.scaling != "structural" &&
           (!type || IsForType(feature, *type));
  });
}

void CheckScaling(const ImportOptions& given, const GraphInfo& info) {
  const auto any = [&](const auto& has) { return std::ranges::any_of(info.node_features, has); };
  const std::string scaling = given.normalize == Normalize::kRow ? kRowSumScaling : "column";
  Require(given.normalize == Normalize::kNone ||
              any([&](const FeatureInfo& feature) { return feature.scaling == scaling; }),
          "the old graph was imported without that --normalize, and an update keeps its scaling");
  Require(!given.feature_dtype ||
              any([&](const FeatureInfo& feature) { return feature.dtype == given.feature_dtype; }),
          "the old graph was imported without that --feature-dtype, and an update keeps its type");
}

// As the tables gave it, before --reverse.
Relation RelationOfType(const BaseGraph& base, size_t type) {
  const GraphInfo& info = base.info();
  EdgeEnds ends = info.edge_type_ends.at(type);
  if (base.manifest().reversed.value_or(false)) std::swap(ends.source, ends.target);
  return {info.node_type_names.at(ends.source), info.edge_type_names.at(type),
          info.node_type_names.at(ends.target)};
}

void RequireNodeType(const BaseGraph& base, const std::string& type) {
  const std::vector<std::string>& types = base.info().node_type_names;
  Require(HasDeclaredTypes(base), "the old graph's tables had no types, so leave ", Quoted(type),
          " out of the flag; to add a type of node, import all the tables again");
  Require(std::ranges::count(types, type) > 0, "the old graph has no nodes of the type ",
          Quoted(type), ", only ", Printable(Join(types), 400),
          "; to add a type of node, import all the tables again");
}

void MatchRelation(const BaseGraph& base, std::optional<Relation>& relation) {
  const GraphInfo& info = base.info();
  if (!relation) {
    if (info.edge_type_ends.size() == 1 && info.edge_type_names.size() == 1) {
      relation = RelationOfType(base, 0);
    }
    return;
  }
  RequireNodeType(base, relation->source);
  RequireNodeType(base, relation->target);
  const std::string full = Text(relation->source, ":", relation->name, ":", relation->target);
  if (std::ranges::count(info.edge_type_names, full) > 0) relation->name = full;
  const size_t type =
      std::ranges::find(info.edge_type_names, relation->name) - info.edge_type_names.begin();
  if (type >= std::min(info.edge_type_names.size(), info.edge_type_ends.size())) return;
  const Relation stored = RelationOfType(base, type);
  Require(stored == *relation, "in the old graph, the relation ", Quoted(stored.name),
          " leads from ", Quoted(stored.source), " to ", Quoted(stored.target));
}

}  // namespace

ImportRecord RecordOf(const BaseGraph& base) {
  const GraphInfo& info = base.info();
  if (!base.manifest().import_record.empty())
    return DecodeImportRecord(base.manifest().import_record);
  ImportRecord record;
  record.flags.build.rules.undirected = info.edges > 0 && IsSymmetric(base);
  if (!base.several_types()) {
    const bool from_edges =
        std::ranges::count(info.node_features, "structural", &FeatureInfo::scaling) > 0;
    if (from_edges && !HasNodeColumns(info, std::nullopt)) record.types_without_table.insert("");
    return record;
  }
  for (TypeId type = 0; type < std::ssize(info.node_type_names); ++type) {
    if (!HasNodeColumns(info, type)) record.types_without_table.insert(info.node_type_names[type]);
  }
  return record;
}

ImportOptions OptionsOfUpdate(const ImportOptions& given, const BaseGraph& base,
                              const ImportRecord& record) {
  const bool reversed = base.manifest().reversed.value_or(given.build.rules.reverse);
  Require(
      reversed || !given.build.rules.reverse,
      "the old graph was imported without --reverse, so the new edges would point the other way");
  Require(
      !given.build.rules.undirected || IsSymmetric(base),
      "the old graph is directed; to make it undirected first, run gannet import OLD --undirected");
  CheckScaling(given, base.info());
  ImportOptions options = WithEarlierFlags(given, record.flags);
  options.build.rules.reverse = reversed;
  if (options.build.shards == 0) options.build.shards = base.info().shards;
  return options;
}

bool HasDeclaredTypes(const BaseGraph& base) {
  return base.info().node_type_names.size() == 1 || base.several_types();
}

void MatchTypes(const BaseGraph& base, GivenTables& tables) {
  for (GivenTable& table : tables) {
    if (table.kind == TableKind::kEdges) MatchRelation(base, table.relation);
    if (!table.node_type.empty()) RequireNodeType(base, table.node_type);
  }
}

std::map<TypeId, std::string> StoredTypeNames(const GraphInfo& info, Scope scope) {
  const bool nodes = scope == Scope::kNode;
  const std::vector<std::string>& names = nodes ? info.node_type_names : info.edge_type_names;
  std::map<TypeId, std::string> by_type;
  for (const auto& [type, count] : nodes ? info.nodes_by_type : info.edges_by_type) {
    by_type[type] = Text(type);
  }
  if (names.empty() && by_type.size() == 1 && by_type.contains(0)) return {};
  for (TypeId type = 0; type < std::ssize(names); ++type) by_type[type] = names[type];
  return by_type;
}

}  // namespace gannet::internal
