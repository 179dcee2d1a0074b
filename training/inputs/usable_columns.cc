#include "training/inputs/usable_columns.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "encoders/columns.h"
#include "encoders/model_edges.h"
#include "graph_engine/schema.h"
#include "training/inputs/graph_statistics.h"

namespace gannet::internal {
namespace {

std::string JoinSome(std::vector<std::string> items) {
  constexpr size_t kMostShown = 20;
  if (items.size() > kMostShown) {
    items[kMostShown] = Text("and ", items.size() - kMostShown, " more");
    items.resize(kMostShown + 1);
  }
  return Join(items);
}

// Such as "plan (category)", for each column beside the input, the label and the split.
std::vector<std::string> ColumnsLeftOut(const std::vector<FeatureInfo>& features) {
  std::vector<std::string> columns;
  for (const FeatureInfo& feature : features) {
    if (feature.withheld || feature.name == "features" || !feature.classes.empty() ||
        feature.name == "label") {
      continue;
    }
    if (feature.columns.size() == 1 && feature.columns[0].kind != ColumnKind::kNumber) {
      const ColumnInfo& column = feature.columns[0];
      const std::string& name = feature.types.empty() ? column.name : feature.name;
      columns.push_back(Text(Printable(name), " (", kColumnKindNames[column.kind], ")"));
    } else {
      const bool text = feature.kind == FeatureKind::kString;
      columns.push_back(Printable(feature.name) + (text ? " (text)" : " (numbers)"));
    }
  }
  return columns;
}

// What the graph has beside columns, and the model does not see.
std::vector<std::string> StructureLeftOut(const GraphInfo& info, const TrainConfig& config) {
  std::vector<std::string> parts;
  const bool directed = !config.edge_direction.empty() && config.edge_direction != "both";
  if (directed && !config.both_directions && !config.subgraph) {
    parts.emplace_back("the edges that lead to a node");
  }
  if (!config.time_aware && (info.temporal || HasNodeTimes(info))) {
    parts.emplace_back("when edges existed");
  }
  if (config.on_edges && !config.blocks &&
      (info.weighted || info.edges_by_type.size() > 1 ||
       !ColumnsLeftOut(info.edge_features).empty() ||
       FeatureNamed(info.edge_features, "features") != nullptr)) {
    parts.emplace_back("the weights, types and columns of edges, which --blocks reads");
  }
  if (config.IsAuto()) return parts;
  if (info.weighted) parts.emplace_back("the weights of edges");
  if (info.edges_by_type.size() > 1) parts.emplace_back("the types of edges");
  if (!info.node_type_names.empty() && info.nodes_by_type.size() > 1) {
    parts.emplace_back("the types of nodes");
  }
  return parts;
}

std::vector<std::string> NotesOnEncoders(const Graph& graph, const TrainConfig& config,
                                         const EncodedGraph& inputs) {
  std::vector notes{"inputs of the nodes: " + JoinSome(inputs.DescribeNodes())};
  const std::vector<std::string> edges = inputs.DescribeEdges();
  if (!edges.empty()) notes.push_back("inputs of the edges: " + JoinSome(edges));
  if (config.on_edges) {
    if (!config.blocks && notes.size() > 1)
      notes.pop_back();  // Only blocks read the edges' inputs.
    if (inputs.shape().timed) notes.emplace_back("an edge is predicted from earlier edges alone");
    return notes;
  }
  if (inputs.shape().timed)
    notes.emplace_back("each node sees only the edges that existed at its time");
  for (const std::string& copy : CopiesOfTarget(graph, config)) {
    notes.push_back(Quoted(copy) + " repeats the target, so it is no input");
  }
  if (!config.HasAttention() && inputs.shape().edge_width > 0) {
    notes.push_back(Text(config.model, " has no attention, so it sees only the mean inputs of a ",
                         "node's edges"));
  }
  return notes;
}

std::vector<std::string> NotesOnPlainInputs(const GraphInfo& info, const TrainConfig& config) {
  std::vector<std::string> notes;
  const auto note_missing = [&](const FeatureInfo& feature, const char* what) {
    if (!feature.missing) return;
    notes.push_back(Text("missing numbers in the ", what, " are read as 0",
                         feature.scaling == "column" ? ", after scaling" : ""));
  };
  const auto note_left_out = [&](const std::vector<FeatureInfo>& features, const char* what) {
    const std::vector<std::string> columns = ColumnsLeftOut(features);
    if (columns.empty()) return;
    notes.push_back(Text("the recipe ", config.recipe, " leaves out these columns of the ", what,
                         ": ", JoinSome(columns)));
  };
  note_missing(config.features, "features");
  if (config.UsesEdgeFeatures()) note_missing(config.edge_features, "edge features");
  note_left_out(info.node_features, "nodes");
  note_left_out(info.edge_features, "edges");
  if (!config.UsesEdgeFeatures() && FeatureNamed(info.edge_features, "features") != nullptr) {
    notes.emplace_back("the graph's edge features are not used");
  }
  return notes;
}

}  // namespace

const FeatureInfo& PlainFeatures(const GraphInfo& info, const TrainConfig& config) {
  const FeatureInfo* features = FeatureNamed(info.node_features, "features");
  if (features == nullptr) {
    Fail(ErrorCode::kFailedPrecondition, "the recipe ", config.recipe, " needs one feature ",
         "\"features\" for all nodes, and this graph has none; use the recipe auto");
  }
  const std::string& target = config.label.name;
  const auto is_target = [&](const ColumnInfo& column) {
    return IsCalled(*features, column, target);
  };
  if (target == features->name ||
      (target != "label" && std::ranges::any_of(features->columns, is_target))) {
    Fail(ErrorCode::kFailedPrecondition, "the recipe ", config.recipe, " reads every number of ",
         "the nodes, and the target ", Quoted(target), " is one of them; use the recipe auto");
  }
  return *features;
}

std::vector<std::string> NotesOnInputs(const Graph& graph, const TrainConfig& config) {
  std::vector<std::string> notes = config.inputs ? NotesOnEncoders(graph, config, *config.inputs)
                                                 : NotesOnPlainInputs(graph.info(), config);
  const std::vector<std::string> unseen = StructureLeftOut(graph.info(), config);
  if (!unseen.empty())
    notes.push_back(Text("the recipe ", config.recipe, " leaves out ", Join(unseen)));
  return notes;
}

}  // namespace gannet::internal
