#include "datasets/import/assemble/splits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/quoted.h"
#include "base/random.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

// -1 if there is no such type. Without `names`, types go by their numbers.
int64_t TypeNumber(const std::string& type, const std::vector<std::string>& names) {
  if (names.empty()) return ParseInteger(type).value_or(-1);
  const auto found = std::ranges::find(names, type);
  return found != names.end() ? found - names.begin() : -1;
}

SplitBits ByType(const JoinedNodes& nodes, const std::vector<std::string>& chosen) {
  std::vector<int64_t> types;
  for (const std::string& choice : chosen) {
    const int64_t type = TypeNumber(choice, nodes.type_names());
    Require(type >= 0 || choice.empty(), "--split-types: there is no node type ", Quoted(choice));
    types.push_back(type);
  }
  return [&nodes, types](Rank rank) {
    int bits = 0;
    for (size_t split = 0; split < types.size(); ++split)
      bits |= (nodes.Type(rank) == types[split] ? 1 : 0) << split;
    return bits;
  };
}

// A column that is empty in every row gives none.
bool GivesSplits(const StagedNodes& table) {
  const StagedFeature* split = table.Find(FeatureUse::kSplit);
  return split != nullptr && table.StatsOf(*split).values > 0;
}

SplitBits AsGiven(const JoinedNodes& nodes, const StagedGraph& graph) {
  std::vector<std::pair<const NodeRows*, int>> given;
  for (const StagedNodes& table : graph.node_tables()) {
    if (const StagedFeature* split = table.Find(FeatureUse::kSplit)) {
      given.emplace_back(&nodes.RowsOf(table), split->number);
    }
  }
  return [given](Rank rank) {
    int bits = 0;
    for (const auto& [rows, feature] : given) {
      rows->Read(rank, feature,
                 [&](const FeatureValue& value) { bits |= static_cast<int>(value.bytes[0]); });
    }
    return bits;
  };
}

// Labels that are numbers count as one class.
template <class Visitor>
void ForEachClass(const FeatureSource& labels, Rank rank, const Visitor& visit) {
  labels.read(rank, [&](const FeatureValue& value) {
    if (labels.info.classes.empty()) return visit(size_t{0});
    thread_local std::vector<double> numbers;
    AsDoubles(value, numbers);
    if (numbers.size() == 1) return visit(static_cast<size_t>(numbers[0]));
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] == 1) visit(i);
    }
    if (numbers[0] != -1) visit(numbers.size());  // It is labelled, perhaps with no class.
  });
}

// A node with several classes counts for its rarest one.
SplitBits Stratified(const FeatureSource& labels, uint64_t nodes, const ImportOptions& options) {
  std::vector<uint64_t> sizes(labels.info.classes.size() + 1);
  for (Rank rank = 0; rank < nodes; ++rank)
    ForEachClass(labels, rank, [&](size_t label) { ++sizes[label]; });
  const auto stratum_of = [&labels, sizes](Rank rank) {
    std::optional<size_t> rarest;
    ForEachClass(labels, rank, [&](size_t label) {
      if (!rarest || sizes[label] < sizes[*rarest]) rarest = label;
    });
    return rarest;
  };
  std::ranges::fill(sizes, 0);
  for (Rank rank = 0; rank < nodes; ++rank) {
    if (const std::optional<size_t> stratum = stratum_of(rank)) ++sizes[*stratum];
  }
  // Rounding carries over from class to class, so that small classes also reach every split.
  std::vector<std::array<uint64_t, 3>> ends;
  std::array<double, 3> owed{};
  const double unused =
      std::max(0.0, 1 - std::reduce(options.split_ratios.begin(), options.split_ratios.end()));
  for (const uint64_t size : sizes) {
    const auto room =
        size - static_cast<uint64_t>(std::llround(unused * static_cast<double>(size)));
    std::array<uint64_t, 3>& end = ends.emplace_back();
    uint64_t taken = 0;
    for (size_t split = 0; split < end.size(); ++split) {
      owed[split] += options.split_ratios[split] * static_cast<double>(size);
      const int64_t wanted =
          split == 2 && options.split_ratios[2] > 0 ? INT64_MAX : std::llround(owed[split]);
      const uint64_t count =
          std::min<uint64_t>(std::max<int64_t>(wanted, split == 0 ? 1 : 0), room - taken);
      owed[split] -= static_cast<double>(count);
      end[split] = taken += count;
    }
  }
  const Stream stream({.seed = options.seed}, Purpose::kShuffle);
  return [=, seen = std::vector<uint64_t>(sizes.size())](Rank rank) mutable {
    const std::optional<size_t> stratum = stratum_of(rank);
    if (!stratum) return 0;
    const uint64_t position = Permutation(stream.Fork(*stratum), sizes[*stratum])[seen[*stratum]++];
    return (1 << (std::ranges::upper_bound(ends[*stratum], position) - ends[*stratum].begin())) & 7;
  };
}

}  // namespace

SplitBits GivenSplits(const StagedGraph& graph, const JoinedNodes& nodes,
                      const ImportOptions& options) {
  if (!options.split_types.empty()) return ByType(nodes, options.split_types);
  if (std::ranges::any_of(graph.node_tables(), GivesSplits)) return AsGiven(nodes, graph);
  return nullptr;
}

std::map<std::string, Spool> SplitsOf(const StagedGraph& graph, const JoinedNodes& nodes,
                                      const FeatureSource* labels, const ImportContext& context) {
  const ImportOptions& options = context.options;
  if (const SplitBits given = GivenSplits(graph, nodes, options)) {
    const char* origin = options.split_types.empty() ? "as given" : "by node type";
    return ListSplits(given, origin, nodes, labels != nullptr, context);
  }
  if (labels == nullptr) return {};
  const std::string origin =
      Text(labels->info.classes.empty() ? "drawn" : "drawn within each class", ", with --seed ",
           options.seed);
  return ListSplits(Stratified(*labels, nodes.size(), options), origin, nodes, /*labelled=*/true,
                    context);
}

std::map<std::string, Spool> ListSplits(const SplitBits& bits_of, const std::string& origin,
                                        const JoinedNodes& nodes, bool labelled,
                                        const ImportContext& context) {
  std::map<std::string, Spool> splits;
  std::vector<Spool*> lists;
  lists.reserve(kSplitNames.size());
  for (const char* name : kSplitNames)
    lists.push_back(&splits.emplace(name, context.scratch).first->second);
  uint64_t shared = 0;
  for (Rank rank = 0; rank < nodes.size(); ++rank) {
    const auto bits = static_cast<unsigned>(bits_of(rank));
    shared += std::popcount(bits) > 1;
    for (size_t split = 0; split < lists.size(); ++split) {
      if ((bits >> split & 1) != 0) lists[split]->Put(rank);
    }
  }
  std::vector<std::string> sizes;
  for (size_t split = 0; split < lists.size(); ++split) {
    lists[split]->Seal();
    sizes.push_back(Text(kSplitNames[split], " ", lists[split]->View<Rank>().size()));
  }
  context.summary.Say("splits", Join(sizes), " (", origin, ")");
  context.summary.trainable = labelled && lists[0]->size() > 0;
  if (shared > 0) {
    context.summary.Note(
        Counted(shared, "node is", "nodes are"),
        " in more than one split; no node that trains counts in a val or test figure");
  }
  if (lists[0]->size() == 0) context.summary.Note("no node is in the train split");
  return splits;
}

}  // namespace gannet::internal
