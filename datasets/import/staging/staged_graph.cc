#include "datasets/import/staging/staged_graph.h"

#include <algorithm>

#include "base/fail.h"
#include "base/prefetch.h"
#include "base/quoted.h"
#include "datasets/import/summary.h"

namespace gannet::internal {
namespace {

void AddStats(const RowBuffer::Rows& rows, StagedTable& table) {
  table.stats.resize(std::max(table.stats.size(), rows.stats.size()));
  for (size_t i = 0; i < rows.stats.size(); ++i) table.stats[i].Add(rows.stats[i]);
}

void AppendToLog(RowBuffer::Rows& rows, const std::string& file, int64_t first_line, RowLog& log) {
  if (rows.rows.size == 0) return;
  log.NoteLines(log.size(), file, first_line, rows.lines);
  log.Append(rows.rows);
}

}  // namespace

StagedGraph::StagedGraph(Scratch& scratch, const ImportOptions& options,
                         const Corrections& corrections)
    : scratch_(scratch),
      options_(options),
      several_types_(corrections.several_types),
      named_(options.text_ids || several_types_ || !corrections.first_name.empty()),
      names_(scratch),
      edges_(scratch) {}

void StagedGraph::AddNodeType(const std::string& type) {
  Require(!type.empty() && type.find(':') == std::string::npos, "the node type ", Quoted(type),
          " is empty or has a colon");
  node_types_.insert(type);
  RequireInRange("the number of node types", std::ssize(node_types_), 0, kMaxTypeId + 1);
}

std::string StagedGraph::PrefixOf(const std::string& type) const {
  return several_types_ ? type + ":" : "";
}

StagedNodes& StagedGraph::AddNodeTable(std::string name, NodeListing listing, std::string type) {
  const StagedNodes* defining = DefiningTable(type);
  if (listing == NodeListing::kAllWithoutIds && defining != nullptr &&
      RowMatching() == MatchRows::kDetect) {
    Require(!IsShuffledRange(defining->log.keys()), name,
            " has no ids, so its row i could be node i or the node in row i of ", defining->name,
            "; pass --match-rows id or --match-rows order");
  }
  StagedNodes& table = node_tables_.emplace_back(scratch_);
  table.name = std::move(name);
  table.listing = listing;
  table.type = std::move(type);
  return table;
}

void StagedGraph::EndNodeTable(StagedNodes& table) {
  table.log.Seal();
  const StagedNodes* defining = DefiningTable(table.type);
  if (table.listing != NodeListing::kAllWithoutIds || defining == nullptr) return;
  Require(table.log.size() == defining->log.size(), table.name, " has no ids and ",
          Counted(table.log.size(), "row"), ", but ", defining->name, " has ", defining->log.size(),
          "; give it a row for each node, or name its ids with --id-column");
}

StagedEdges& StagedGraph::AddEdgeTable(std::string name) {
  // They share a log, so no two of their features may share a number.
  int first_number = 0;
  for (const StagedEdges& earlier : edge_tables_) {
    for (const StagedFeature& feature : earlier.features) {
      first_number = std::max(first_number, feature.number + 1);
    }
  }
  StagedEdges& table = edge_tables_.emplace_back();
  table.name = std::move(name);
  table.first_number = first_number;
  table.first_row = edges_.size();
  return table;
}

void StagedGraph::Append(RowBuffer& buffer, Destination to, const std::string& file,
                         int64_t first_line) {
  const bool nodes_have_ids =
      to.nodes != nullptr && to.nodes->listing != NodeListing::kAllWithoutIds;
  if (named_) InternNames(buffer, nodes_have_ids);
  if (to.edges != nullptr) {
    // Rows without ends are buffered as nodes.
    RowBuffer::Rows& rows = to.edges->values_only ? buffer.nodes : buffer.edges;
    if (to.edges->values_only) {
      edges_.AppendValues(to.edges->rows, rows.rows);
    } else {
      AppendToLog(rows, file, first_line, edges_);
    }
    to.edges->rows += rows.rows.size;
    AddStats(rows, *to.edges);
  }
  if (to.nodes != nullptr) {
    if (!nodes_have_ids) KeyByPosition(*to.nodes, buffer.nodes.rows.keys);
    AppendToLog(buffer.nodes, file, first_line, to.nodes->log);
    AddStats(buffer.nodes, *to.nodes);
  }
}

void StagedGraph::Seal() {
  if (node_tables_.empty()) AddNodeTable("", NodeListing::kSome);
  edges_.Seal();
}

std::vector<std::string> StagedGraph::NumberNodeTypes(size_t table) {
  return type_numberings_[static_cast<int>(Scope::kNode)].Assign(node_tables_[table].log,
                                                                 options_.spellings);
}

std::vector<std::string> StagedGraph::NumberEdgeTypes() {
  return type_numberings_[static_cast<int>(Scope::kEdge)].Assign(edges_, options_.spellings);
}

const StagedNodes* StagedGraph::DefiningTable(const std::string& type) const {
  for (const StagedNodes& table : node_tables_) {
    if (table.listing != NodeListing::kSome && (table.type == type || !several_types_))
      return &table;
  }
  return nullptr;
}

bool StagedGraph::NodesHave(FeatureUse use, const std::optional<std::string>& type) const {
  return std::ranges::any_of(node_tables_, [&](const StagedNodes& table) {
    return table.Has(use) && (!type || table.type == *type || !several_types_);
  });
}

std::optional<int64_t> StagedGraph::IntegerId(int64_t key) const {
  if (!named_) return key;
  const std::string_view name = names_[key];
  return IdSpeltBy(several_types_ ? name.substr(name.find(':') + 1) : name);
}

// Whether the ids are those of the rows, 0, 1, 2 and so on, but in another order.
bool StagedGraph::IsShuffledRange(std::span<const int64_t> keys) const {
  bool shuffled = false;
  for (int64_t row = 0; row < std::ssize(keys); ++row) {
    const int64_t id = IntegerId(keys[row]).value_or(-1);
    if (id < options_.first_id || id - options_.first_id >= std::ssize(keys)) return false;
    shuffled |= id - options_.first_id != row;
  }
  return shuffled;
}

MatchRows StagedGraph::RowMatching() const {
  return conventions_.rows_in_order ? MatchRows::kOrder : options_.match_rows;
}

// Turns the buffer's keys, which count its own names, into numbers in the table of names.
void StagedGraph::InternNames(RowBuffer& buffer, bool nodes_have_ids) {
  interned_.clear();
  const auto hash_at = [&](size_t i) {
    return buffer.names[std::min(i, buffer.names.size() - 1)].hash;
  };
  for (size_t i = 0; i < buffer.names.size(); ++i) {
    names_.PrefetchSlot(hash_at(i + kPrefetchDistance));
    names_.PrefetchOffset(hash_at(i + kPrefetchDistance / 2));
    names_.PrefetchText(hash_at(i + kPrefetchDistance / 4));
    const RowBuffer::Name name = buffer.names[i];
    interned_.push_back(names_.Intern({&buffer.name_text[name.begin], name.size}, name.hash));
  }
  for (int64_t& key : buffer.edges.rows.keys) key = interned_[key];
  if (!nodes_have_ids) return;
  for (int64_t& key : buffer.nodes.rows.keys) key = interned_[key];
}

void StagedGraph::KeyByPosition(const StagedNodes& table, std::span<int64_t> keys) {
  const StagedNodes* defining = DefiningTable(table.type);
  const std::string prefix = PrefixOf(table.type);
  const bool by_order = defining != &table && RowMatching() != MatchRows::kId;
  uint64_t row = table.log.size();
  for (int64_t& key : keys) {
    if (by_order) {
      // Rows beyond the nodes are counted, and refused at the end.
      key = row < defining->log.size() ? defining->log.keys()[row] : 0;
    } else if (named_) {
      key = KeyOf(prefix + std::to_string(row + options_.first_id));
    } else {
      key = static_cast<int64_t>(row) + options_.first_id;
    }
    ++row;
  }
}

}  // namespace gannet::internal
