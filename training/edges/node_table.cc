#include "training/edges/node_table.h"

#include <algorithm>
#include <functional>

#include "base/fail.h"
#include "base/random.h"
#include "encoders/columns.h"
#include "encoders/vocabulary.h"
#include "graph_engine/query/split_reader.h"

namespace gannet::internal {
namespace {

double TokenOfKey(uint64_t key) { return static_cast<double>(TokenOfHash(Mix(key))); }

}  // namespace

NodeTable::NodeTable(const Graph& graph) {
  for (SplitReader reader(graph, kAllNodes); reader.Next();) {
    std::ranges::copy(reader.nodes(), std::back_inserter(ids_));
    std::ranges::copy(graph.NodeTypes(reader.nodes()), std::back_inserter(types_));
    std::ranges::copy(NodeKeys(graph, reader.nodes()), std::back_inserter(keys_));
  }
}

size_t NodeTable::PlaceOf(NodeId node) const {
  // Ids mostly have no gaps.
  const uint64_t guess = static_cast<uint64_t>(node) - static_cast<uint64_t>(ids_.at(0));
  if (guess < ids_.size() && ids_[guess] == node) return guess;
  const auto found = std::ranges::lower_bound(ids_, node);
  if (found == ids_.end() || *found != node) Fail(ErrorCode::kNotFound, "there is no node ", node);
  return found - ids_.begin();
}

std::vector<double> NodeTable::ChooseEmbedded(const Graph& visible) const {
  constexpr size_t kMostEmbedded = size_t{1} << 21;
  std::vector<std::pair<int64_t, double>> ranked;
  for (SplitReader reader(visible, kAllNodes); reader.Next();) {
    const Array<int64_t> degrees = visible.Degrees(reader.nodes());
    for (size_t i = 0; i < degrees.size(); ++i) {
      if (degrees[i] > 0) ranked.emplace_back(degrees[i], TokenOfKey(KeyOf(reader.nodes()[i])));
    }
  }
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), kMostEmbedded));
  std::vector<double> tokens;
  tokens.reserve(ranked.size());
  for (const auto& [degree, token] : ranked) tokens.push_back(token);
  return tokens;
}

int64_t NodeTable::AssignRows(const std::vector<double>& tokens) {
  absl::flat_hash_map<double, int32_t> row_of_token;
  const auto shared_row = static_cast<int32_t>(tokens.size());
  for (int32_t row = 0; row < shared_row; ++row) row_of_token[tokens[row]] = row;
  rows_.clear();
  for (const uint64_t key : keys_) {
    const auto found = row_of_token.find(TokenOfKey(key));
    rows_.push_back(found == row_of_token.end() ? shared_row : found->second);
  }
  return std::ssize(rows_) - std::ranges::count(rows_, shared_row);
}

Array<int64_t> NodeTable::RowsOf(std::span<const NodeId> nodes) const {
  Array<int64_t> rows;
  rows.reserve(nodes.size());
  for (const NodeId node : nodes) rows.push_back(rows_[PlaceOf(node)]);
  return rows;
}

}  // namespace gannet::internal
