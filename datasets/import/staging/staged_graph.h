#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "datasets/import/options.h"
#include "datasets/import/staging/corrections.h"
#include "datasets/import/staging/row_buffer.h"
#include "datasets/import/staging/staged_table.h"
#include "graph_engine/build/name_table.h"

namespace gannet::internal {

// What a format settles about the whole graph.
struct Conventions {
  bool rows_in_order = false;      // As with --match-rows order.
  bool undirected = false;         // As with --undirected.
  bool merge_repeats = false;      // As with --merge first, unless --merge is given.
  bool numbered_features = false;  // DeepGNN's flags choose the input and the label.
};

// The tables that get the nodes and the edges of an input. One that gets nothing may be null.
struct Destination {
  StagedNodes* nodes = nullptr;
  StagedEdges* edges = nullptr;
};

// The nodes and edges that have been read, in any format, in the order in which they came. The rows
// are in temporary files. For one thread at a time.
class StagedGraph {
 public:
  // It borrows `options`.
  StagedGraph(Scratch& scratch, const ImportOptions& options, const Corrections& corrections);

  void AddNodeType(const std::string& type);
  // What the names of a type's nodes start with: "TYPE:", or nothing unless there are several
  // types.
  std::string PrefixOf(const std::string& type) const;

  // The key of a node that comes from no table. The graph must be named.
  int64_t KeyOf(std::string_view name) { return names_.Intern(name, NameTable::Hash(name)); }

  // A table stays where it is for as long as the graph does. End a node table before adding
  // another.
  StagedNodes& AddNodeTable(std::string name, NodeListing listing, std::string type = "");
  void EndNodeTable(StagedNodes& table);
  StagedEdges& AddEdgeTable(std::string name);

  // A buffer for one thread. Buffers may be filled side by side, and are then appended in order.
  RowBuffer NewBuffer() { return {named_, type_numberings_}; }
  // `first_line` is the line of `file` that the buffer's own lines count from.
  void Append(RowBuffer& buffer, Destination to, const std::string& file, int64_t first_line);

  // Ends the reading. There is then at least one node table, which may be empty.
  void Seal();
  // These give the types their stored numbers. They return the names in that order, or none if
  // every type is a number.
  std::vector<std::string> NumberNodeTypes(size_t table);
  std::vector<std::string> NumberEdgeTypes();

  bool named() const { return named_; }
  bool several_types() const { return several_types_; }
  // Those that tables and relations were given, in byte order.
  const std::set<std::string>& node_types() const { return node_types_; }
  const NameTable& names() const { return names_; }
  const std::deque<StagedNodes>& node_tables() const { return node_tables_; }
  const std::deque<StagedEdges>& edge_tables() const { return edge_tables_; }
  const RowLog& edges() const { return edges_; }
  Conventions& conventions() { return conventions_; }

  // The first table that lists all nodes of the type, and so says which there are. May be null.
  const StagedNodes* DefiningTable(const std::string& type = "") const;
  // In any table, or in those of one type.
  bool NodesHave(FeatureUse use, const std::optional<std::string>& type = std::nullopt) const;
  // The id that a node was given, without its type, if that is an integer.
  std::optional<int64_t> IntegerId(int64_t key) const;

 private:
  bool IsShuffledRange(std::span<const int64_t> keys) const;
  MatchRows RowMatching() const;
  void InternNames(RowBuffer& buffer, bool nodes_have_ids);
  void KeyByPosition(const StagedNodes& table, std::span<int64_t> keys);

  Scratch& scratch_;
  const ImportOptions& options_;
  bool several_types_;
  bool named_;
  std::set<std::string> node_types_;
  Conventions conventions_;
  NameTable names_;
  TypeNumberings type_numberings_;
  std::deque<StagedNodes> node_tables_;
  std::deque<StagedEdges> edge_tables_;
  RowLog edges_;
  std::vector<int64_t> interned_;  // For each name of a buffer, its number in `names_`.
};

}  // namespace gannet::internal
