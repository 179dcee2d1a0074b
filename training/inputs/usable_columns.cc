#include "training/inputs/usable_columns.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

const FeatureInfo* FeatureNamed(const std::vector<FeatureInfo>& features, std::string_view name) {
  const auto found = std::ranges::find(features, name, &FeatureInfo::name);
  return found == features.end() ? nullptr : &*found;
}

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

}  // namespace

void RequireSharedFeatures(const GraphInfo& info) {
  if (FeatureNamed(info.node_features, "features") != nullptr) return;
  std::vector<std::string> names;
  for (const FeatureInfo& feature : info.node_features) {
    if (!feature.types.empty() && feature.name != "label") names.push_back(Printable(feature.name));
  }
  if (names.empty()) return;
  Fail(ErrorCode::kFailedPrecondition, "this graph's node types have features of their own (",
       JoinSome(names), "), and the built-in models need one feature \"features\" for all nodes; ",
       "import one node table, or train a model of your own in C++ or Python");
}

void RequireClassesOfNodes(const GraphInfo& info) {
  const FeatureInfo* label = FeatureNamed(info.node_features, "label");
  if (label == nullptr && FeatureNamed(info.edge_features, "label") != nullptr) {
    Fail(ErrorCode::kFailedPrecondition, "only this graph's edges have labels, and the built-in ",
         "models classify nodes; import it with labels for its nodes, or train a model of your ",
         "own in C++ or Python");
  }
  if (label != nullptr && label->classes.empty() && label->kind != FeatureKind::kString) {
    Fail(ErrorCode::kFailedPrecondition, "this graph's label is a number and has no classes, and ",
         "the built-in models only classify; if each value is a class, import the graph with ",
         "--label-kind class, and otherwise train a model of your own in C++ or Python");
  }
}

std::vector<std::string> NotesOnInputs(const GraphInfo& info, const TrainConfig& config) {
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
  return notes;
}

}  // namespace gannet::internal
