#include "datasets/import/staging/table_loader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/staging/column_survey.h"
#include "datasets/import/staging/parallel_reader.h"
#include "datasets/import/staging/row_converter.h"
#include "datasets/import/staging/stored_columns.h"
#include "datasets/import/staging/table_types.h"

namespace gannet::internal {
namespace {

bool HasNoIds(const TableRequest& request, const BoundRoles& roles) {
  return request.kind != TableKind::kEdges && !roles.Has(Role::kId);
}

// Whether a column that was taken for text looks otherwise beyond its first rows.
bool IsTextInDoubt(const Surprises& surprises) {
  for (size_t column = 0; column < surprises.probed.size(); ++column) {
    if (4 * surprises.not_text[column] > surprises.probed[column]) return true;
  }
  return false;
}

}  // namespace

void TableLoader::AddNodeType(const std::string& type) {
  graph_.AddNodeType(type);
  if (graph_.node_types().size() == 1 || graph_.several_types()) return;
  context_.corrections.several_types = true;
  throw ReadAgain();
}

void TableLoader::Load(const TableFormat& format, const TableRequest& request) {
  const EarlierTables earlier = Earlier(request);
  if (const auto source = format.open(request, earlier, context_)) Load(*source, request);
}

void TableLoader::Load(TableSource& source, const TableRequest& request) {
  const Schema& schema = source.schema();
  const BoundRoles roles = Bind(source, request);
  EndTypes ends;
  if (request.kind == TableKind::kEdges) {
    ends = TypesOfEnds(schema, request, roles, graph_, /*update=*/context_.base != nullptr);
    if (ends.relation) AddNodeType(ends.relation->source);
    if (ends.relation) AddNodeType(ends.relation->target);
    LoadImpliedNodes(source, ends.relation);
  } else if (!request.node_type.empty()) {
    AddNodeType(request.node_type);
  }
  source.Prepare(roles.columns);

  Destination to;
  StagedTable& table = AddTable(schema, request, roles, to);
  table.gives_types = roles.Has(Role::kType) || roles.Has(Role::kNodeType) || request.relation;
  table.gives_weights = roles.Has(Role::kWeight) || roles.Has(Role::kNodeWeight);
  table.gives_times = roles.Has(Role::kTime);
  ConversionPlan plan = PlanConversion(schema, roles.columns, request, context_.options, table);
  plan.source_prefix = graph_.PrefixOf(ends.relation ? ends.relation->source : request.node_type);
  plan.undirected = schema.undirected;
  std::string types = request.node_type;
  if (request.kind == TableKind::kEdges) to.edges->suspected = ends.suspected;
  if (ends.relation) {
    Relation& relation = to.edges->relation.emplace(*ends.relation);
    if (relation.name.empty()) relation.name = relation.source + "_" + relation.target;
    plan.target_prefix = graph_.PrefixOf(relation.target);
    if (!roles.Has(Role::kType)) plan.edge_type = relation.name;
    types = Text(relation.source, " to ", relation.target);
  }

  for (const std::string& line : source.Describe(HasNoIds(request, roles))) {
    context_.summary.Say("read", line, types.empty() ? "" : ", for " + Printable(types));
  }
  if (!schema.declares_roles) context_.summary.Say("", DescribeRoles(schema, roles.columns));
  Convert(source, roles, request, plan, to);
  if (to.nodes != nullptr) graph_.EndNodeTable(*to.nodes);
}

BoundRoles TableLoader::Bind(TableSource& source, const TableRequest& request) {
  const Schema& schema = source.schema();
  const Corrections& corrections = context_.corrections;
  if (const auto found = corrections.column_types.find(schema.name);
      found != corrections.column_types.end()) {
    for (const auto& [column, type] : found->second) {
      if (column < schema.fields.size()) source.Retype(column, type);
    }
  }
  BoundRoles roles = BindRoles(schema, request, Earlier(request), context_.options);
  matched_choices_.merge(roles.matched_choices);
  for (size_t column = 0; column < roles.columns.size(); ++column) {
    Binding& binding = roles.columns[column];
    if (IsFeatureRole(binding.role) &&
        corrections.label_copies.contains({schema.name, schema.fields[column].name})) {
      binding = {.role = Role::kKept, .kind = ColumnKind::kNumber, .withheld = true};
    }
  }
  return roles;
}

void TableLoader::LoadImpliedNodes(const TableSource& source,
                                   const std::optional<Relation>& relation) {
  const std::string type = relation ? relation->source : "";
  const auto load = [&](const std::unique_ptr<TableSource>& nodes, const std::string& their_type) {
    if (nodes != nullptr) Load(*nodes, {.kind = TableKind::kNodes, .node_type = their_type});
  };
  if (graph_.DefiningTable(type) == nullptr) load(source.ImpliedNodes(), type);
  if (relation && graph_.DefiningTable(relation->target) == nullptr) {
    load(source.ImpliedTargets(), relation->target);
  }
}

// Adds the table that the rows will go to.
StagedTable& TableLoader::AddTable(const Schema& schema, const TableRequest& request,
                                   const BoundRoles& roles, Destination& to) {
  if (request.kind == TableKind::kEdges || request.for_edges) {
    to.edges = &graph_.AddEdgeTable(schema.name);
    to.edges->values_only = request.for_edges;
    return *to.edges;
  }
  Require(!graph_.several_types() || !request.node_type.empty(),
          "there are several types of node, so say which one ", schema.name, " is about, with --",
          kTableNames[request.kind], " TYPE=FILE");
  NodeListing listing = NodeListing::kAll;
  if (HasNoIds(request, roles)) {
    listing = NodeListing::kAllWithoutIds;
  } else if (request.kind == TableKind::kLabels || schema.omits_zero_rows) {
    listing = NodeListing::kSome;
  }
  to.nodes = &graph_.AddNodeTable(schema.name, listing, request.node_type);
  to.nodes->omits_zero_rows = schema.omits_zero_rows;
  return *to.nodes;
}

void TableLoader::Convert(TableSource& source, const BoundRoles& roles, const TableRequest& request,
                          const ConversionPlan& plan, Destination to) {
  Surprises surprises(roles.columns.size());
  const auto survey = [&] {
    SurveyColumns(source, roles.columns, request.text.decimal, context_, graph_);
  };
  try {
    for (size_t part = 0; part < source.parts(); ++part) {
      ReadInParallel(*source.OpenPart(part), context_, graph_, to,
                     [&](Chunk& chunk, RowBuffer& buffer) {
                       ConvertChunk(source, chunk, plan, buffer, surprises);
                     });
    }
  } catch (const Error&) {
    if (surprises.refused) survey();
    throw;
  }
  if (IsTextInDoubt(surprises)) survey();
}

void TableLoader::CheckChoices(const ImportOptions& flags) const {
  const auto check = [&](const std::string& text) {
    Require(matched_choices_.contains(text), text, " matches no column of the tables");
  };
  for (const auto& [role, choices] : flags.columns) {
    for (const std::string& choice : choices) {
      if (choice != "none") check(ChoiceText(role, choice));
    }
  }
  for (const auto& [column, kind] : flags.column_kinds) check(KindChoiceText(column));
}

EarlierTables TableLoader::Earlier(const TableRequest& request) const {
  const std::string& type = request.relation ? request.relation->source : request.node_type;
  const auto of_type = [&](const StagedNodes& table) {
    return table.type == type || request.kind == TableKind::kEdges;
  };
  EarlierTables earlier{.any_about_nodes = std::ranges::any_of(graph_.node_tables(), of_type),
                        .list_nodes = graph_.DefiningTable(type) != nullptr,
                        .have_splits = graph_.NodesHave(FeatureUse::kSplit, type),
                        .have_labels = graph_.NodesHave(FeatureUse::kLabel),
                        .named = graph_.named()};
  if (earlier.list_nodes && earlier.named) {
    earlier.is_node = [this, prefix = graph_.PrefixOf(type)](std::string_view name) {
      return graph_.names().Contains(std::string(prefix).append(name));
    };
  }
  if (context_.base != nullptr)
    AddStoredGraph(*context_.base, request, graph_.PrefixOf(type), earlier);
  return earlier;
}

}  // namespace gannet::internal
