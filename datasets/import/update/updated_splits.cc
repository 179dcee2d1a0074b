#include "datasets/import/update/updated_splits.h"

#include <algorithm>

#include "base/random.h"
#include "datasets/import/assemble/splits.h"
#include "graph_engine/query/split_reader.h"

namespace gannet::internal {
namespace {

// Calls visit(rank) for the nodes that stay of an old split.
template <class Visitor>
void ForEachKeptMember(const BaseGraph& base, const UpdatedNodes& nodes, const std::string& split,
                       const Visitor& visit) {
  for (SplitReader reader(base.graph(), split); reader.Next();) {
    for (const NodeId id : reader.nodes()) {
      const Rank old = base.RankOf(id);
      if (old != kNoRank && nodes.New(old) != kNoRank) visit(nodes.New(old));
    }
  }
}

// Each node is drawn alone, so that many small updates give the same shares as one large one.
int DrawnBits(uint64_t identity, const ImportOptions& options) {
  double draw = Stream({.seed = options.seed}, Purpose::kShuffle).Fork(identity).Uniform(0);
  for (size_t split = 0; split < options.split_ratios.size(); ++split) {
    draw -= options.split_ratios[split];
    if (draw < 0) return 1 << split;
  }
  return 0;
}

// Those with other names than train, val and test.
void KeepOtherSplits(const BaseGraph& base, const UpdatedNodes& nodes, Scratch& scratch,
                     std::map<std::string, Spool>& splits) {
  for (const auto& [name, size] : base.info().splits) {
    const auto [split, added] = splits.try_emplace(name, scratch);
    if (!added) continue;
    const Table<bool> members(scratch, nodes.size());
    ForEachKeptMember(base, nodes, name, [&](Rank rank) { members[rank] = true; });
    for (Rank rank = 0; rank < nodes.size(); ++rank) {
      if (members[rank]) split->second.Put(rank);
    }
    split->second.Seal();
  }
}

}  // namespace

std::map<std::string, Spool> UpdatedSplits(const BaseGraph& base, const ImportRecord& record,
                                           const UpdatedNodes& nodes, const StagedGraph& graph,
                                           const FeatureSource* labels,
                                           const ImportContext& context) {
  const GraphInfo& info = base.info();
  const SplitBits given = GivenSplits(graph, nodes.joined(), context.options);
  if (info.splits.empty() && !given && labels == nullptr) return {};
  const Table<uint8_t> old_bits(context.scratch, nodes.size());
  for (size_t split = 0; split < kSplitNames.size(); ++split) {
    if (!info.splits.contains(kSplitNames[split])) continue;
    ForEachKeptMember(base, nodes, kSplitNames[split],
                      [&](Rank rank) { old_bits[rank] |= static_cast<uint8_t>(1 << split); });
  }
  const auto gets_first_label = [&](Rank rank) {
    bool labelled = false;
    if (labels != nullptr) labels->read(rank, [&](const FeatureValue&) { labelled = true; });
    return labelled && (nodes.Old(rank) == kNoRank || !base.HasLabel(nodes.Old(rank)));
  };

  const bool draws = record.drawn_splits && !given;
  uint64_t left_out = 0;
  const auto bits_of = [&](Rank rank) {
    if (const int bits = given ? given(rank) : 0; bits != 0) return bits;
    if (old_bits[rank] != 0 || given || !gets_first_label(rank)) return int{old_bits[rank]};
    left_out += draws ? 0 : 1;
    return draws ? DrawnBits(nodes.joined().order().Identity(rank), context.options) : 0;
  };
  std::map<std::string, Spool> splits = ListSplits(
      bits_of, draws ? "as before; newly labelled nodes are drawn" : "as before, or as given",
      nodes.joined(), labels != nullptr, context);
  if (left_out > 0) {
    context.summary.Note(Counted(left_out, "newly labelled node is", "newly labelled nodes are"),
                         " in no split, since the old graph's splits were given; to train on them, "
                         "give their table a split column");
  }
  KeepOtherSplits(base, nodes, context.scratch, splits);
  return splits;
}

}  // namespace gannet::internal
