#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "datasets/import/staging/staged_table.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// The nodes or the edges of one staged table. An item is a node's rank or an edge's handle, as
// FeatureSource takes them.
struct StagedItems {
  // The staged values of a feature, as a FeatureSource reads them.
  auto Reader(const StagedFeature& feature) const {
    return [read = read, number = feature.number](uint64_t of, ValueVisitor visit) {
      read(of, number, visit);
    };
  }

  // Calls visit(i, value) for each value of the feature, while it returns true.
  template <class Visitor>
  void Scan(const StagedFeature& feature, const Visitor& visit) const {
    bool more = true;
    for (uint64_t i = 0; i < count && more; ++i) {
      read(item(i), feature.number,
           [&](const FeatureValue& value) { more = more && visit(i, value); });
    }
  }

  const StagedTable& table;
  std::string prefix;         // Of its features' names, such as "user:".
  std::vector<TypeId> types;  // As in FeatureInfo.
  bool repeats = false;       // An item may have several rows.

  // These take a number below `count`. Some of those items may have no row in the table.
  uint64_t count = 0;
  std::function<uint64_t(uint64_t)> item;
  std::function<std::string(uint64_t)> where;  // Such as "nodes.csv, line 3: node 7: ".

  std::function<void(uint64_t item, int feature, ValueVisitor visit)> read;
};

class JoinedNodes;
class StagedGraph;

// One for each table, in their order. They borrow the arguments.
std::vector<StagedItems> NodeItems(const StagedGraph& graph, const JoinedNodes& nodes);
std::vector<StagedItems> EdgeItems(const StagedGraph& graph);

// Of the table's edges, once the types are numbered.
std::set<TypeId> TypesIn(const StagedEdges& table, const RowLog& log);

inline std::string_view TextIn(const FeatureValue& value) {
  return {reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size()};
}

}  // namespace gannet::internal
