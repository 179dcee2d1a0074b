// Numbers the nodes, sorts the edges, and gives the writer a source for each feature. No feature is
// copied here: the sources read the staged rows while the graph is written.

#include "datasets/import/assemble/assemble.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "datasets/import/assemble/description.h"
#include "datasets/import/assemble/id_checks.h"
#include "datasets/import/assemble/joined_nodes.h"
#include "datasets/import/assemble/normalization.h"
#include "datasets/import/assemble/splits.h"
#include "datasets/import/assemble/structural_features.h"
#include "datasets/import/assemble/table_features.h"
#include "datasets/import/update/import_record.h"
#include "graph_engine/build/graph_writer.h"

namespace gannet::internal {
namespace {

EdgeRules RulesFor(const Conventions& conventions, EdgeRules rules) {
  if (conventions.merge_repeats && rules.merge == Merge::kNone) rules.merge = Merge::kFirst;
  rules.undirected |= conventions.undirected;
  return rules;
}

const char* LabelAdvice(const Conventions& conventions) {
  if (!conventions.numbered_features) return "give --labels, or name a column with --label-column";
  return "say which feature is the label with --label-feature, and which node types are the splits "
         "with --split-types";
}

class GraphAssembler {
 public:
  GraphAssembler(StagedGraph& graph, const ImportContext& context)
      : graph_(graph),
        context_(context),
        options_(context.options),
        summary_(context.summary),
        rules_(RulesFor(graph.conventions(), options_.build.rules)),
        nodes_(graph, rules_, options_.build.shards, context.scratch),
        edge_types_(graph.NumberEdgeTypes()) {}

  void Write(const std::filesystem::path& folder) {
    Scratch& scratch = context_.scratch;
    if (rules_.missing_nodes == MissingNodes::kError) CheckEndsAreNodes(graph_, nodes_.order());
    const auto finish = [&](const StagedItems& items, FeatureSource input) {
      return AsInput(
          Normalized(Completed(items, std::move(input)), options_.normalize, nodes_.size()));
    };
    const auto as_given = [](const StagedItems& /*items*/, FeatureSource input) { return input; };
    std::vector<FeatureSource> node_features =
        FeaturesOfTables(NodeItems(graph_, nodes_), Scope::kNode, finish, context_);
    EdgeValues values(scratch,
                      FeaturesOfTables(EdgeItems(graph_), Scope::kEdge, as_given, context_));

    const RowLog& log = graph_.edges();
    context_.Progress("sorting " + Counted(log.size(), "edge"));
    const SortedEdges edges = EdgeSort{scratch, log, nodes_.order(), rules_, values}.Run();
    DescribeNodes(graph_, nodes_, edges, scratch, summary_);
    DescribeEdges(edges.counts, Counted(log.size(), "row"), rules_, summary_);
    if (!graph_.NodesHave(FeatureUse::kInput) && options_.structural_features) {
      context_.Progress("deriving structural features");
      node_features.push_back(
          AsInput(StructuralFeatures(scratch, nodes_.order(), edges, summary_)));
    }

    GraphParts parts{.nodes = nodes_.order(),
                     .node_type = [&](Rank rank) { return nodes_.Type(rank); },
                     .node_weight = [&](Rank rank) { return nodes_.Weight(rank); },
                     .edges = edges,
                     .edge_log = log,
                     .node_features = std::move(node_features),
                     .edge_features = values.Seal(),
                     .node_type_names = nodes_.type_names(),
                     .edge_type_names = edge_types_,
                     .edge_type_ends = EndsAfter(rules_, EdgeTypeEnds()),
                     .reversed = rules_.reverse,
                     .import_record = EncodeImportRecord(Record())};
    DescribeContent(parts, summary_);
    const FeatureSource* labels = FindSource(parts.node_features, "label");
    parts.splits = SplitsOf(graph_, nodes_, labels, context_);
    if (labels == nullptr && FindSource(parts.edge_features, "label") == nullptr) {
      summary_.Note(
          "no node has a label; to predict links, train with --task link, and to predict classes "
          "or numbers, ",
          LabelAdvice(graph_.conventions()));
    }
    if (FindSource(parts.edge_features, "label") != nullptr) summary_.trainable = true;
    context_.Progress("writing " + Counted(options_.build.shards, "shard"));
    DescribeEdgeSplits(WriteGraph(scratch, std::move(parts), folder, options_.build.force),
                       summary_);
  }

 private:
  ImportRecord Record() const {
    ImportRecord record{.flags = options_, .drawn_splits = !GivenSplits(graph_, nodes_, options_)};
    record.flags.build.rules = rules_;
    for (const std::string& type :
         graph_.several_types() ? graph_.node_types() : std::set<std::string>{""}) {
      if (graph_.DefiningTable(type) == nullptr) record.types_without_table.insert(type);
    }
    return record;
  }

  // Empty unless each edge type has one type of source and one of target.
  std::vector<EdgeEnds> EdgeTypeEnds() const {
    std::map<TypeId, EdgeEnds> by_type;
    for (const StagedEdges& table : graph_.edge_tables()) {
      if (!table.relation) continue;
      const EdgeEnds ends{nodes_.TypeNumber(table.relation->source),
                          nodes_.TypeNumber(table.relation->target)};
      for (const TypeId type : TypesIn(table, graph_.edges())) {
        if (by_type.emplace(type, ends).first->second != ends) return {};
      }
    }
    std::vector<EdgeEnds> all(by_type.empty() ? 0 : by_type.rbegin()->first + 1);
    for (const auto& [type, ends] : by_type) all[type] = ends;
    return all;
  }

  FeatureSource AsInput(FeatureSource source) const {
    source.info.dtype = options_.feature_dtype.value_or(source.info.dtype);
    return source;
  }

  // Sees to the nodes that have no row in a table of inputs. One that was created for an edge has
  // zeros, and any other has missing values.
  FeatureSource Completed(const StagedItems& items, FeatureSource input) const {
    const StagedNodes& table = static_cast<const StagedNodes&>(items.table);
    if (table.omits_zero_rows) return input;
    const NodeRows& rows = nodes_.RowsOf(table);
    const StagedNodes* defining = graph_.DefiningTable(table.type);
    const NodeRows& listed = nodes_.RowsOf(defining != nullptr ? *defining : table);
    uint64_t lacking = 0;
    for (uint64_t i = 0; i < items.count && options_.missing_values != MissingValues::kZero; ++i) {
      const auto rank = static_cast<Rank>(items.item(i));
      if (rows.Has(rank) || !listed.Has(rank)) continue;
      Require(options_.missing_values != MissingValues::kError, listed.Where(rank), "node ",
              nodes_.order().Describe(rank), " has no row in ", table.name,
              ", which --missing-values error refuses");
      ++lacking;
    }
    const bool dense = input.info.kind == FeatureKind::kDense;
    if (lacking > 0) {
      summary_.Note(Counted(lacking, "node has", "nodes have"), " no row in ", table.name,
                    dense ? ", and so missing values" : ", and so no values but zeros");
    }
    input.info.missing |= lacking > 0 && dense;
    if (!input.info.missing || rules_.missing_nodes != MissingNodes::kCreate) return input;
    input.read = [read = input.read, &rows, &listed](uint64_t item, ValueVisitor visit) {
      const auto rank = static_cast<Rank>(item);
      if (rows.Has(rank) || listed.Has(rank)) return read(item, visit);
      visit(FeatureValue());
    };
    return input;
  }

  StagedGraph& graph_;
  const ImportContext& context_;
  const ImportOptions& options_;
  Summary& summary_;
  EdgeRules rules_;
  JoinedNodes nodes_;
  std::vector<std::string> edge_types_;
};

}  // namespace

void Assemble(StagedGraph& graph, const ImportContext& context,
              const std::filesystem::path& folder) {
  graph.Seal();
  CheckIds(graph, context);
  context.Progress("numbering the nodes");
  GraphAssembler(graph, context).Write(folder);
}

}  // namespace gannet::internal
