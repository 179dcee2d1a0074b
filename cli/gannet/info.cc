#include <algorithm>
#include <iostream>

#include "base/json.h"
#include "base/quoted.h"
#include "cli/gannet/commands.h"
#include "graph_engine/schema.h"
#include "graph_engine/schema_json.h"

namespace gannet::cli {
namespace {

using internal::Text;

std::string ListTypes(const std::map<TypeId, int64_t>& counts,
                      const std::vector<std::string>& names) {
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const auto& [type, count] : counts) {
    items.push_back(
        Text(type, type < std::ssize(names) ? " (" + internal::Printable(names[type]) + ")" : "",
             ": ", count));
  }
  return items.empty() ? "none" : internal::Join(items);
}

std::string List(const std::map<std::string, int64_t>& counts) {
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const auto& [key, count] : counts)
    items.push_back(Text(internal::Printable(key), ": ", count));
  return items.empty() ? "none" : internal::Join(items);
}

void PrintRelations(const GraphInfo& info) {
  for (size_t type = 0; type < std::min(info.edge_type_ends.size(), info.edge_type_names.size());
       ++type) {
    const EdgeEnds ends = info.edge_type_ends[type];
    std::cout << "relation      " << internal::Printable(info.edge_type_names[type]) << ": from "
              << internal::Printable(info.node_type_names[ends.source]) << " to "
              << internal::Printable(info.node_type_names[ends.target]) << '\n';
  }
}

void PrintFeatures(const char* title, const std::vector<FeatureInfo>& features) {
  for (const FeatureInfo& feature : features)
    std::cout << title << internal::DescribeFeature(feature) << '\n';
}

}  // namespace

void Info(const Graph& graph, bool json) {
  const GraphInfo& info = graph.info();
  if (json) {
    internal::Json fields = internal::InfoJson(info);
    fields["fingerprint"] = graph.Fingerprint();
    std::cout << internal::JsonText(fields) << '\n';
    return;
  }
  std::cout << "nodes         " << info.nodes << (info.named ? ", named" : "") << '\n'
            << "edges         " << info.edges << (info.weighted ? ", weighted" : "")
            << (info.temporal ? ", temporal" : "") << '\n'
            << "node types    " << ListTypes(info.nodes_by_type, info.node_type_names) << '\n'
            << "edge types    " << ListTypes(info.edges_by_type, info.edge_type_names) << '\n'
            << "splits        " << List(info.splits) << '\n';
  if (!info.edge_splits.empty()) std::cout << "edge splits   " << List(info.edge_splits) << '\n';
  PrintRelations(info);
  PrintFeatures("node feature  ", info.node_features);
  PrintFeatures("edge feature  ", info.edge_features);
  std::cout << "shards        " << info.shards << '\n' << "identity      " << info.identity << '\n';
  std::cout.flush();  // The fingerprint may have to be computed.
  const std::string& fingerprint = graph.Fingerprint();
  std::cout << "fingerprint   " << internal::Printable(fingerprint) << '\n';
}

}  // namespace gannet::cli
