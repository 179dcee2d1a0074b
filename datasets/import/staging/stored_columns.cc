#include "datasets/import/staging/stored_columns.h"

#include <algorithm>

#include "graph_engine/query/find_node.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

Binding BindingOfStored(const FeatureInfo& feature, const ColumnInfo& column, bool edges) {
  if (feature.name == "label") return {.role = edges ? Role::kEdgeLabel : Role::kLabel};
  if (feature.kind != FeatureKind::kString && !HoldsTimes(feature)) {
    return {.role = edges ? Role::kEdgeFeature : Role::kFeature, .kind = column.kind};
  }
  return {.role = Role::kKept, .kind = column.kind, .withheld = feature.withheld};
}

}  // namespace

bool IsFeatureOf(const FeatureInfo& feature, const std::string& owner) {
  return feature.types.empty() || feature.name.starts_with(owner + ":");
}

void AddStoredGraph(const Graph& stored, const TableRequest& request, const std::string& prefix,
                    EarlierTables& earlier) {
  const GraphInfo& info = stored.info();
  const bool edges = request.kind == TableKind::kEdges;
  const std::string owner = request.relation ? request.relation->name : request.node_type;
  for (const FeatureInfo& feature : edges ? info.edge_features : info.node_features) {
    const bool node_times = !edges && feature.name == "time";
    if (node_times || !(feature.name == "label" || IsFeatureOf(feature, owner))) continue;
    for (const ColumnInfo& column : feature.columns) {
      earlier.stored_columns[column.name] = BindingOfStored(feature, column, edges);
    }
  }
  earlier.have_labels |= std::ranges::count(info.node_features, "label", &FeatureInfo::name) > 0;
  if (!info.named) return;
  earlier.is_node = [stored, prefix, listed = earlier.is_node](std::string_view name) {
    return FindNode(stored, std::string(prefix).append(name)) || (listed && listed(name));
  };
}

}  // namespace gannet::internal
