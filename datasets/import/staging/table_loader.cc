#include "datasets/import/staging/table_loader.h"

#include "base/fail.h"
#include "datasets/import/staging/parallel_reader.h"
#include "datasets/import/staging/row_converter.h"
#include "datasets/import/table/role_binding.h"

namespace gannet::internal {
namespace {

// Adds the table that the rows will go to.
StagedTable& AddTable(const std::string& name, const TableRequest& request, bool positional,
                      StagedGraph& graph, Destination& to) {
  if (request.kind == TableKind::kEdges || request.for_edges) {
    to.edges = &graph.AddEdgeTable(name);
    to.edges->values_only = request.for_edges;
    return *to.edges;
  }
  NodeListing listing = NodeListing::kAll;
  if (positional) {
    listing = NodeListing::kAllWithoutIds;
  } else if (request.kind == TableKind::kLabels) {
    listing = NodeListing::kSome;
  }
  to.nodes = &graph.AddNodeTable(name, listing);
  return *to.nodes;
}

}  // namespace

void TableLoader::Load(const TableFormat& format, const TableRequest& request) {
  const EarlierTables earlier = Earlier();
  if (const auto source = format.open(request, earlier, context_)) Load(*source, request);
}

void TableLoader::Load(TableSource& source, const TableRequest& request) {
  if (graph_.DefiningTable() == nullptr) {
    if (const auto nodes = source.ImpliedNodes()) Load(*nodes, {TableKind::kNodes});
  }
  const Schema& schema = source.schema();
  BoundRoles roles = BindRoles(schema, request, Earlier());
  matched_choices_.merge(roles.matched_choices);
  source.Prepare(roles.columns);

  const bool positional = request.kind != TableKind::kEdges && !roles.Has(Role::kId);
  Destination to;
  StagedTable& table = AddTable(schema.name, request, positional, graph_, to);
  const ConversionPlan plan =
      PlanConversion(schema, roles.columns, request, context_.options, table);
  for (const std::string& line : source.Describe(positional)) context_.summary.Say("read", line);
  if (!schema.declares_roles) context_.summary.Say("", DescribeRoles(schema, roles.columns));

  for (size_t part = 0; part < source.parts(); ++part) {
    ReadInParallel(
        *source.OpenPart(part), context_, graph_, to,
        [&](Chunk& chunk, RowBuffer& buffer) { ConvertChunk(source, chunk, plan, buffer); });
  }
  if (to.nodes != nullptr) graph_.EndNodeTable(*to.nodes);
}

void TableLoader::CheckChoices() const {
  for (const auto& [role, choices] : context_.options.columns) {
    for (const std::string& choice : choices) {
      const std::string text = ChoiceText(role, choice);
      Require(choice == "none" || matched_choices_.contains(text), text,
              " matches no column of the text tables");
    }
  }
}

EarlierTables TableLoader::Earlier() const {
  EarlierTables earlier{.any_about_nodes = !graph_.node_tables().empty(),
                        .list_nodes = graph_.DefiningTable() != nullptr,
                        .have_splits = graph_.NodesHave(FeatureUse::kSplit),
                        .named = graph_.named()};
  if (earlier.list_nodes && earlier.named) {
    earlier.is_node = [this](std::string_view name) { return graph_.names().Contains(name); };
  }
  return earlier;
}

}  // namespace gannet::internal
