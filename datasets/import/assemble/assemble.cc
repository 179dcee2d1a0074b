#include "datasets/import/assemble/assemble.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/assemble/labels.h"
#include "datasets/import/assemble/similar_names.h"
#include "graph_engine/build/graph_writer.h"

namespace gannet::internal {
namespace {

using Use = Staged::Use;

KeyLists NodeKeys(const Intake& intake) {
  const StagedTable* defining = intake.DefiningTable();
  if (defining != nullptr && intake.rules.missing_nodes != MissingNodes::kCreate)
    return {defining->log.keys()};
  KeyLists lists{intake.edges.log.keys()};
  for (const StagedTable& table : intake.node_tables) lists.push_back(table.log.keys());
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

class Assembly {
 public:
  explicit Assembly(Intake& intake)
      : intake_(intake),
        options_(intake.options),
        summary_(intake.summary),
        nodes_(intake.scratch, NodeKeys(intake), intake.names, options_.build.shards) {
    Require(nodes_.size() > 0, "the input has no nodes and no edges");
    for (size_t i = 0; i < intake.node_tables.size(); ++i) {
      const RowLog& log = intake.node_tables[i].log;
      rows_.emplace_back(intake.scratch, log, nodes_,
                         intake.rules.missing_nodes == MissingNodes::kDrop);
      if (!log.types.used() && !log.weights.used()) continue;
      Require(!typed_, "both ", intake.node_tables[typed_.value_or(0)].name, " and ",
              intake.node_tables[i].name, " give nodes types or weights; keep those in one table");
      typed_ = i;
    }
  }

  void Write(const std::filesystem::path& folder) {
    const size_t typed = typed_.value_or(0);
    const auto node_types =
        intake_.types[static_cast<int>(Scope::kNode)].Assign(intake_.node_tables[typed].log);
    const auto edge_types = intake_.types[static_cast<int>(Scope::kEdge)].Assign(intake_.edges.log);
    const RowLog& log = intake_.edges.log;
    std::vector<FeatureSource> given;
    given.reserve(intake_.edges.features.size());
    for (const Staged& feature : intake_.edges.features) {
      given.push_back(SourceOf(
          intake_.edges, feature, log.size(), [&](uint64_t handle) { return log.Values(handle); },
          summary_));
    }
    MakeNamesDistinct(given);
    EdgeValues values(intake_.scratch, std::move(given));
    intake_.Progress("sorting " + Counted(log.size(), "edge"));
    const SortedEdges edges = EdgeSort{intake_.scratch, log, nodes_, intake_.rules, values}.Run();
    DescribeNodes(edges);
    DescribeEdges(edges.counts);

    GraphParts parts{nodes_, rows_[typed], edges,      NodeFeatures(edges),  values.Seal(),
                     {},     node_types,   edge_types, intake_.rules.reverse};
    const auto label = std::ranges::find(
        parts.node_features, "label", [](const FeatureSource& source) { return source.info.name; });
    const FeatureSource* labels = label != parts.node_features.end() ? &*label : nullptr;
    for (const FeatureSource& source : parts.node_features) Describe("node", source);
    for (const FeatureSource& source : parts.edge_features) Describe("edge", source);
    for (const auto& [topic, names] :
         {std::pair("node types", &node_types), std::pair("edge types", &edge_types)}) {
      if (!names->empty()) summary_.Say(topic, Listed(topic, *names), ", numbered from 0");
    }
    parts.splits = SplitsOf(nodes_, rows_, rows_[typed], node_types, labels, intake_);
    if (labels == nullptr)
      summary_.Note("no node has a label; to train on this graph, ", intake_.label_advice);
    if (std::ranges::none_of(parts.node_features, [](const FeatureSource& source) {
          return source.info.name == "features";
        })) {
      summary_.trainable = false;
    }
    intake_.Progress("writing " + Counted(options_.build.shards, "shard"));
    WriteGraph(intake_.scratch, parts, folder, options_.build.force);
  }

 private:
  std::vector<FeatureSource> NodeFeatures(const SortedEdges& edges) {
    std::vector<FeatureSource> sources;
    const auto add_input = [&](FeatureSource source) {
      source.info.dtype = options_.feature_dtype.value_or(source.info.dtype);
      sources.push_back(std::move(source));
    };
    for (size_t i = 0; i < rows_.size(); ++i) {
      const StagedTable& table = intake_.node_tables[i];
      const NodeRows& rows = rows_[i];
      const PackedValues packed = [&rows](uint64_t rank) {
        return rows.Values(static_cast<Rank>(rank));
      };
      for (const Staged& feature : table.features) {
        if (feature.use == Use::kInput) {
          CheckCovered(table, rows);
          add_input(Normalized(SourceOf(table, feature, nodes_.size(), packed, summary_),
                               options_.normalize, nodes_.size()));
        } else if (feature.use == Use::kOther) {
          sources.push_back(SourceOf(table, feature, nodes_.size(), packed, summary_));
        } else if (feature.use == Use::kLabel) {
          if (auto labels = LabelsOf(table, feature, nodes_, rows, intake_))
            sources.push_back(*std::move(labels));
        }
      }
    }
    if (!intake_.Has(Use::kInput) && options_.structural_features) {
      intake_.Progress("deriving structural features");
      add_input(StructuralFeatures(intake_.scratch, nodes_, edges, summary_));
    }
    MakeNamesDistinct(sources);
    return sources;
  }

  void CheckCovered(const StagedTable& table, const NodeRows& rows) const {
    if (options_.zero_missing_values || intake_.rules.missing_nodes == MissingNodes::kCreate)
      return;
    for (Rank rank = 0; rank < nodes_.size() && table.log.size() > 0; ++rank) {
      if (rows.Has(rank)) continue;
      Fail(ErrorCode::kInvalidArgument, rows_[0].Where(rank), "node ", nodes_.Describe(rank),
           " has no row in ", table.name, "; to give it zeros, pass --missing-values zero");
    }
  }

  void DescribeNodes(const SortedEdges& edges) {
    NoteLookalikes(
        "nodes", intake_.names.size(), [&](uint64_t i) { return intake_.names[i]; }, summary_);
    const Table<bool> linked(intake_.scratch, nodes_.size());
    for (Rank place = 0; place < nodes_.size(); ++place) {
      const EdgeSpan row = edges.rows[place];
      if (row.size() > 0) linked[nodes_.RankAt(place)] = true;
      for (uint64_t i = row.begin; i < row.end && edges.counts.asymmetry != 0; ++i)
        linked[edges.edges[i].target] = true;
    }
    const StagedTable* defining = intake_.DefiningTable();
    const uint64_t created = defining != nullptr ? nodes_.size() - defining->log.size() : 0;
    summary_.Say("nodes", nodes_.size(), ", of which ", std::ranges::count(linked, false),
                 " isolated",
                 created > 0 ? Text(" and ", created, " created for ids that were missing") : "");
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].dropped() == 0) continue;
      summary_.Say("dropped", Counted(rows_[i].dropped(), "row"), " of ",
                   intake_.node_tables[i].name, ", for missing nodes");
    }
  }

  void DescribeEdges(const EdgeCounts& counts) {
    const bool merged = intake_.rules.undirected || intake_.rules.merge != Merge::kNone;
    summary_.Say("edges", counts.stored, " directed, from ",
                 Counted(intake_.edges.log.size(), "row"), counts.weighted ? ", weighted" : "",
                 counts.typed ? ", typed" : "",
                 counts.created || counts.removed ? ", temporal" : "",
                 counts.asymmetry == 0 ? "; symmetric" : "; not symmetric");
    summary_.Say("", Counted(counts.repeats, "repeat"),
                 counts.repeats == 0 ? ""
                 : merged            ? " merged"
                                     : " kept",
                 ", ", Counted(counts.self_loops + counts.dropped_self_loops, "self loop"),
                 counts.dropped_self_loops > 0 ? " dropped"
                 : counts.self_loops > 0       ? " kept"
                                               : "");
    if (counts.dropped_for_nodes > 0)
      summary_.Say("dropped", Counted(counts.dropped_for_nodes, "edge"), ", for missing nodes");
    if (counts.repeats > 0 && !merged)
      summary_.Note(
          "a repeated edge counts each time; to merge repeats, pass --merge first or --merge sum");
    if (counts.asymmetry != 0) {
      summary_.Note(
          "the graph is not symmetric, and a node gathers from the targets of its edges; pass "
          "--reverse to "
          "gather from the sources as PyG and DGL do, or --undirected for both");
    }
  }

  std::string Listed(const char* plural, const std::vector<std::string>& names) {
    NoteLookalikes(
        plural, names.size(), [&](uint64_t i) { return std::string_view(names[i]); }, summary_);
    constexpr size_t kMostListed = 10;
    std::vector<std::string> shown;
    for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i)
      shown.push_back(Printable(names[i]));
    if (names.size() > kMostListed) shown.emplace_back("...");
    return Join(shown);
  }

  void Describe(const char* scope, const FeatureSource& source) {
    const FeatureInfo& info = source.info;
    if (info.classes.empty()) return summary_.Say(Text(scope, " feature"), DescribeFeature(info));
    uint64_t labelled = 0;
    for (uint64_t rank = 0; rank < nodes_.size(); ++rank)
      source.read(rank, [&](const FeatureValue&) { ++labelled; });
    summary_.Say("classes", info.classes.size(), " (", Listed("classes", info.classes), ") on ",
                 Counted(labelled, "node"), info.width > 1 ? ", each with any number of them" : "");
  }

  Intake& intake_;
  const ImportOptions& options_;
  Summary& summary_;
  NodeOrder nodes_;
  std::deque<NodeRows> rows_;
  std::optional<size_t> typed_;  // The table that has the nodes' types and weights.
};

}  // namespace

void Assemble(Intake& intake, const std::filesystem::path& folder) {
  if (intake.node_tables.empty()) intake.AddNodeTable("", /*complete=*/false, /*positional=*/false);
  intake.edges.log.Seal();
  intake.Progress("numbering the nodes");
  Assembly(intake).Write(folder);
}

}  // namespace gannet::internal
