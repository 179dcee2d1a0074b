// An update stages only its own tables. The old graph is read in place while the new one is
// written, and its edges are merged with the new ones without being sorted again.

#include "datasets/import/update/update.h"

#include "datasets/import/assemble/description.h"
#include "datasets/import/assemble/id_checks.h"
#include "datasets/import/assemble/similar_names.h"
#include "datasets/import/assemble/structural_features.h"
#include "datasets/import/assemble/table_features.h"
#include "datasets/import/formats/given_tables.h"
#include "datasets/import/staging/rereading.h"
#include "datasets/import/update/base_rules.h"
#include "datasets/import/update/updated_features.h"
#include "datasets/import/update/updated_splits.h"

namespace gannet::internal {
namespace {

StagedTypes StageOldTypes(const BaseGraph& base, Scope scope, StagedGraph& graph) {
  StagedTypes types;
  if (scope == Scope::kNode && HasDeclaredTypes(base)) {
    for (const std::string& type : base.info().node_type_names) graph.AddNodeType(type);
    return types;
  }
  RowBuffer buffer = graph.NewBuffer();
  for (const auto& [type, name] : StoredTypeNames(base.info(), scope))
    types[type] = buffer.Type(scope, name);
  return types;
}

// The number of a row would name an old node.
void RequireIds(const StagedGraph& graph) {
  for (const StagedNodes& table : graph.node_tables()) {
    Require(
        table.listing != NodeListing::kAllWithoutIds || &table != graph.DefiningTable(table.type),
        table.name,
        " has no ids, which an update needs; name them with --id-column, or list "
        "them in the same order in --nodes");
  }
}

class Updater {
 public:
  Updater(const BaseGraph& base, const StagedTypes& node_types, const StagedTypes& edge_types,
          StagedGraph& graph, const ImportContext& context)
      : base_(base),
        graph_(graph),
        context_(context),
        record_(RecordOf(base)),
        removals_(ReadRemovals(base, context)),
        nodes_(base, record_, removals_, node_types, graph, context),
        edges_(base, nodes_, edge_types, graph, removals_, context) {}

  void Write(const std::filesystem::path& folder) {
    Scratch& scratch = context_.scratch;
    const BuildOptions& build = context_.options.build;
    const NodeOrder& order = nodes_.joined().order();
    if (build.rules.missing_nodes == MissingNodes::kError) CheckEndsAreNodes(graph_, order);
    std::vector<FeatureSource> node_features = UpdatedNodeFeatures(base_, nodes_, graph_, context_);
    EdgeValues values(scratch, UpdatedEdgeFeatures(base_, edges_, graph_, context_));
    context_.Progress("merging " + Counted(graph_.edges().size(), "edge"));
    const EarlierEdges old = edges_.OldEdges();
    const SortedEdges edges =
        EdgeSort{scratch, graph_.edges(), order, build.rules, values, &old}.Run();
    Describe(edges.counts);

    GraphParts parts{.nodes = order,
                     .node_type = [&](Rank rank) { return nodes_.Type(rank); },
                     .node_weight = [&](Rank rank) { return nodes_.Weight(rank); },
                     .edges = edges,
                     .edge_log = graph_.edges(),
                     .node_features = std::move(node_features),
                     .edge_features = values.Seal(),
                     .node_type_names = nodes_.joined().type_names(),
                     .edge_type_names = edges_.type_names(),
                     .edge_type_ends = edges_.TypeEnds(),
                     .reversed = base_.manifest().reversed,
                     .import_record = EncodeImportRecord(NextRecord()),
                     .before_publishing = [&] { base_.CheckUnchanged(); }};
    for (FeatureSource& source : parts.node_features) source = FinishedForNodes(source, edges);
    for (FeatureSource& source : parts.edge_features) source = FinishedForEdges(source, edges);
    DescribeContent(parts, context_.summary);
    parts.splits = UpdatedSplits(base_, record_, nodes_, graph_,
                                 FindSource(parts.node_features, "label"), context_);
    context_.summary.trainable |= FindSource(parts.edge_features, "label") != nullptr;
    context_.Progress("writing " + Counted(build.shards, "shard"));
    MakeFolderAsPrivate(context_.options.base, folder);
    DescribeEdgeSplits(WriteGraph(scratch, std::move(parts), folder, build.force),
                       context_.summary);
  }

 private:
  // A flag that passed over some rows once is not to hide faults for ever.
  ImportRecord NextRecord() const {
    ImportRecord next = record_;
    next.flags = context_.options;
    next.flags.build.rules.missing_nodes = record_.flags.build.rules.missing_nodes;
    return next;
  }

  FeatureSource FinishedForNodes(const FeatureSource& source, const SortedEdges& edges) const {
    if (source.info.scaling == "structural") {
      context_.Progress("deriving structural features");
      Summary unsaid;
      return {source.info,
              StructuralFeatures(context_.scratch, nodes_.joined().order(), edges, unsaid).read};
    }
    // Rows that stay as they were can have no gap if the old feature had none.
    const bool only_touched = source.info.name != "label" && !source.info.missing;
    return Settled(source, [&](absl::FunctionRef<void(uint64_t)> visit) {
      for (Rank rank = 0; rank < nodes_.size(); ++rank) {
        if (only_touched && nodes_.Old(rank) != kNoRank && !nodes_.HasRow(rank)) continue;
        if (source.info.types.empty() || IsForType(source.info, nodes_.Type(rank))) visit(rank);
      }
    });
  }

  static FeatureSource FinishedForEdges(const FeatureSource& source, const SortedEdges& edges) {
    return Settled(source, [&](absl::FunctionRef<void(uint64_t)> visit) {
      for (const EdgeSpan row : edges.rows) {
        for (uint64_t i = row.begin; i < row.end; ++i) {
          if (IsForType(source.info, edges.edges[i].type)) visit(edges.edges[i].values);
        }
      }
    });
  }

  void Describe(const EdgeCounts& counts) const {
    Summary& summary = context_.summary;
    uint64_t changed = 0;
    for (Rank rank = 0; rank < nodes_.size(); ++rank) {
      if (nodes_.Old(rank) != kNoRank && nodes_.HasRow(rank)) ++changed;
    }
    NoteSimilarNames(graph_.names(), summary);
    summary.Say("nodes", nodes_.size(), ": ", nodes_.size() - nodes_.kept(), " added, ", changed,
                " given again, ", base_.size() - nodes_.kept(), " removed");
    DescribeDroppedRows(graph_, nodes_.joined(), summary);
    DescribeEdges(
        counts,
        Text(base_.info().edges, " old ones and ", Counted(graph_.edges().size(), "row"),
             removals_.edge_count > 0 ? Text(", less ", removals_.edge_count, " listed") : ""),
        context_.options.build.rules, summary);
  }

  const BaseGraph& base_;
  StagedGraph& graph_;
  const ImportContext& context_;
  ImportRecord record_;
  Removals removals_;
  UpdatedNodes nodes_;
  UpdatedEdges edges_;
};

}  // namespace

Summary Update(const ImportOptions& given, const ImportOptions& options, const BaseGraph& base,
               Scratch& scratch, Unpacker& unpacker, const std::filesystem::path& folder) {
  GivenTables tables = ListGivenTables(options, unpacker);
  MatchTypes(base, tables);
  const Corrections settled{.first_name = base.info().named ? "one of the old graph" : "",
                            .several_types = base.several_types()};
  return ReadUntilSettled(settled, unpacker, [&](Corrections& corrections, Summary& summary) {
    Require(corrections.several_types == settled.several_types,
            "the old graph has one type of node; to add another, import all the tables again");
    const ImportContext context{options, scratch, unpacker, summary, corrections, &base.graph()};
    StagedGraph graph(scratch, options, corrections);
    const StagedTypes node_types = StageOldTypes(base, Scope::kNode, graph);
    const StagedTypes edge_types = StageOldTypes(base, Scope::kEdge, graph);
    TableLoader loader(context, graph);
    ReadTables(tables, loader);
    if (options.removed_nodes.empty() && options.removed_edges.empty()) loader.CheckChoices(given);
    if (corrections.first_name != settled.first_name) DescribeNames(corrections, summary);
    graph.Seal();
    RequireIds(graph);
    CheckIds(graph, context);
    context.Progress("numbering the nodes");
    Updater(base, node_types, edge_types, graph, context).Write(folder);
  });
}

}  // namespace gannet::internal
