// Numbers the nodes, sorts the edges, and gives the writer a source for each feature. No feature is
// copied here: the sources read the staged rows while the graph is written.

#include "datasets/import/assemble/assemble.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "datasets/import/assemble/description.h"
#include "datasets/import/assemble/features.h"
#include "datasets/import/assemble/labels.h"
#include "datasets/import/assemble/normalization.h"
#include "datasets/import/assemble/splits.h"
#include "datasets/import/assemble/structural_features.h"
#include "graph_engine/build/graph_writer.h"

namespace gannet::internal {
namespace {

EdgeRules RulesFor(const Conventions& conventions, EdgeRules rules) {
  if (conventions.merge_repeats && rules.merge == Merge::kNone) rules.merge = Merge::kFirst;
  rules.undirected |= conventions.undirected;
  return rules;
}

KeyLists NodeKeys(const StagedGraph& graph, const EdgeRules& rules) {
  const StagedNodes* defining = graph.DefiningTable();
  if (defining != nullptr && rules.missing_nodes != MissingNodes::kCreate) {
    return {defining->log.keys()};
  }
  KeyLists lists{graph.edges().keys()};
  for (const StagedNodes& table : graph.node_tables()) lists.push_back(table.log.keys());
  return lists;
}

// "features" and "label" keep their meaning, whatever the user's other columns are called.
void MakeNamesDistinct(std::vector<FeatureSource>& sources) {
  std::set<std::string> taken;
  for (const bool text : {false, true}) {
    if (text) taken.insert({"features", "label"});
    for (FeatureSource& source : sources) {
      if ((source.info.kind == FeatureKind::kString) != text) continue;
      while (!taken.insert(source.info.name).second) source.info.name += " text";
    }
  }
}

// Null if there is none.
const FeatureSource* FindSource(const std::vector<FeatureSource>& sources, std::string_view name) {
  for (const FeatureSource& source : sources) {
    if (source.info.name == name) return &source;
  }
  return nullptr;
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
        nodes_(context.scratch, NodeKeys(graph, rules_), graph.names(), options_.build.shards) {
    Require(nodes_.size() > 0, "the input has no nodes and no edges");
    const std::deque<StagedNodes>& tables = graph.node_tables();
    for (size_t i = 0; i < tables.size(); ++i) {
      const RowLog& log = tables[i].log;
      rows_.emplace_back(context.scratch, log, nodes_, rules_.missing_nodes == MissingNodes::kDrop);
      if (!log.types.used() && !log.weights.used()) continue;
      Require(!typed_, "both ", tables[typed_.value_or(0)].name, " and ", tables[i].name,
              " give nodes types or weights; keep those in one table");
      typed_ = i;
    }
  }

  void Write(const std::filesystem::path& folder) {
    Scratch& scratch = context_.scratch;
    const size_t typed = typed_.value_or(0);
    const std::vector<std::string> node_types = graph_.NumberNodeTypes(typed);
    const std::vector<std::string> edge_types = graph_.NumberEdgeTypes();

    const RowLog& log = graph_.edges();
    EdgeValues values(scratch, EdgeFeatures());
    context_.Progress("sorting " + Counted(log.size(), "edge"));
    const SortedEdges edges = EdgeSort{scratch, log, nodes_, rules_, values}.Run();
    DescribeNodes(graph_, nodes_, rows_, edges, scratch, summary_);
    DescribeEdges(edges.counts, log.size(), rules_, summary_);

    GraphParts parts{nodes_, rows_[typed], edges,      NodeFeatures(edges), values.Seal(),
                     {},     node_types,   edge_types, rules_.reverse};
    DescribeFeatures("node", parts.node_features, nodes_.size(), summary_);
    DescribeFeatures("edge", parts.edge_features, nodes_.size(), summary_);
    DescribeTypes("node types", node_types, summary_);
    DescribeTypes("edge types", edge_types, summary_);

    const FeatureSource* labels = FindSource(parts.node_features, "label");
    parts.splits = SplitsOf({graph_, nodes_, rows_, rows_[typed], node_types, labels}, context_);
    if (labels == nullptr) {
      summary_.Note("no node has a label; to train on this graph, ",
                    LabelAdvice(graph_.conventions()));
    }
    if (FindSource(parts.node_features, "features") == nullptr) summary_.trainable = false;
    context_.Progress("writing " + Counted(options_.build.shards, "shard"));
    WriteGraph(scratch, parts, folder, options_.build.force);
  }

 private:
  std::vector<FeatureSource> EdgeFeatures() const {
    const RowLog& log = graph_.edges();
    const PackedValues packed = [&log](uint64_t handle) { return log.Values(handle); };
    std::vector<FeatureSource> sources;
    for (const StagedEdges& table : graph_.edge_tables()) {
      for (const StagedFeature& feature : table.features) {
        sources.push_back(SourceOf(table, feature, log.size(), packed, summary_));
      }
    }
    MakeNamesDistinct(sources);
    return sources;
  }

  std::vector<FeatureSource> NodeFeatures(const SortedEdges& edges) const {
    std::vector<FeatureSource> sources;
    for (size_t i = 0; i < rows_.size(); ++i) {
      AddFeaturesOf(graph_.node_tables()[i], rows_[i], sources);
    }
    if (!graph_.NodesHave(FeatureUse::kInput) && options_.structural_features) {
      context_.Progress("deriving structural features");
      sources.push_back(AsInput(StructuralFeatures(context_.scratch, nodes_, edges, summary_)));
    }
    MakeNamesDistinct(sources);
    return sources;
  }

  void AddFeaturesOf(const StagedNodes& table, const NodeRows& rows,
                     std::vector<FeatureSource>& sources) const {
    const PackedValues packed = [&rows](uint64_t rank) {
      return rows.Values(static_cast<Rank>(rank));
    };
    for (const StagedFeature& feature : table.features) {
      if (feature.use == FeatureUse::kInput) {
        CheckCovered(table, rows);
        FeatureSource given = SourceOf(table, feature, nodes_.size(), packed, summary_);
        sources.push_back(AsInput(Normalized(std::move(given), options_.normalize, nodes_.size())));
      } else if (feature.use == FeatureUse::kOther) {
        sources.push_back(SourceOf(table, feature, nodes_.size(), packed, summary_));
      } else if (feature.use == FeatureUse::kLabel) {
        std::optional<FeatureSource> labels = LabelsOf(table, feature, nodes_, rows, context_);
        if (labels) sources.push_back(*std::move(labels));
      }
    }
  }

  FeatureSource AsInput(FeatureSource source) const {
    source.info.dtype = options_.feature_dtype.value_or(source.info.dtype);
    return source;
  }

  // Throws if a node has no row in a table of inputs.
  void CheckCovered(const StagedNodes& table, const NodeRows& rows) const {
    if (options_.zero_missing_values || rules_.missing_nodes == MissingNodes::kCreate) return;
    if (table.log.size() == 0) return;
    for (Rank rank = 0; rank < nodes_.size(); ++rank) {
      if (rows.Has(rank)) continue;
      Fail(ErrorCode::kInvalidArgument, rows_[0].Where(rank), "node ", nodes_.Describe(rank),
           " has no row in ", table.name, "; to give it zeros, pass --missing-values zero");
    }
  }

  StagedGraph& graph_;
  const ImportContext& context_;
  const ImportOptions& options_;
  Summary& summary_;
  EdgeRules rules_;
  NodeOrder nodes_;
  std::deque<NodeRows> rows_;    // One for each node table.
  std::optional<size_t> typed_;  // The table that has the nodes' types and weights.
};

}  // namespace

void Assemble(StagedGraph& graph, const ImportContext& context,
              const std::filesystem::path& folder) {
  graph.Seal();
  context.Progress("numbering the nodes");
  GraphAssembler(graph, context).Write(folder);
}

}  // namespace gannet::internal
