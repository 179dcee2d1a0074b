#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/staging/type_numbering.h"
#include "datasets/import/staging/value_stats.h"
#include "graph_engine/build/rows.h"
#include "graph_engine/schema.h"

namespace gannet::internal {

// Thrown at the first id that is no integer. The import then starts again, with names.
struct NeedNames {
  std::string where;
};

// The nodes and edges that one thread has made of one chunk of the input.
class RowBuffer {
 public:
  struct Name {
    size_t begin;
    uint32_t size;
    uint32_t hash;
  };
  struct Rows {
    RowBatch rows;
    std::vector<uint32_t> lines;
    std::vector<ValueStats> stats;  // By feature.
  };

  RowBuffer(bool named, TypeNumberings& types) : named_(named), types_(types) {}

  bool named() const { return named_; }
  // What to use for a node in the calls below. `prefix` is StagedGraph::PrefixOf its type.
  int64_t Key(std::string_view id, std::string_view prefix = {});
  int64_t Key(int64_t id) { return named_ ? Key(std::to_string(id)) : id; }
  bool IsOneNode(int64_t key, int64_t other) const;
  TypeId Type(Scope scope, std::string_view name);

  // They throw kInvalidArgument for a wrong weight, time or value.
  void Add(const NewNode& node) { Add(nodes, node); }
  void Add(const NewEdge& edge) { Add(edges, edge); }

  void Clear();

  bool has_lines = false;
  uint32_t line = 0;  // Of the rows being added, within the chunk.
  Rows nodes;
  Rows edges;
  // With names, a key is a position in this list.
  std::vector<Name> names;
  std::string name_text;

 private:
  template <class Item>
  void Add(Rows& to, const Item& item) {
    if (!item.features.empty()) Survey(to, item.features);
    to.rows.Add(item);
    if (has_lines) to.lines.push_back(line);
  }
  static void Survey(Rows& to, std::span<const FeatureValue> values);

  bool named_;
  TypeNumberings& types_;
  std::array<std::map<std::string, TypeId, std::less<>>, 2> known_types_;
};

}  // namespace gannet::internal
