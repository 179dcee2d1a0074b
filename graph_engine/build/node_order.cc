#include "graph_engine/build/node_order.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/quoted.h"
#include "graph_engine/schema.h"

namespace gannet::internal {

NodeOrder::NodeOrder(Scratch& scratch, const KeyLists& lists, const NameTable& names, int shards)
    : names_(names), index_(scratch, lists), partitioner_{.shards = static_cast<uint64_t>(shards)} {
  const Table<int64_t>& keys = index_.keys();
  if (named() && !keys.empty()) {
    Require(keys[0] >= 0 && static_cast<uint64_t>(keys[size() - 1]) < names.size(),
            "in a graph with names, every id must come from GraphBuilder::Id");
    std::ranges::sort(keys, {}, [&](int64_t key) { return names[key]; });
    index_.Renumber();
    partitioner_.last_code = size() - 1;
  } else if (!keys.empty()) {
    partitioner_.first_id = keys[0];
    partitioner_.last_code = partitioner_.Code(keys[size() - 1]);
    if (partitioner_.last_code != size() - 1) partitioner_.kind = Partitioner::Kind::kHash;
  }
  Place(scratch);
}

void NodeOrder::Place(Scratch& scratch) {
  first_places_.resize(partitioner_.shards + 1);
  if (partitioner_.shards == 1) {
    first_places_[1] = static_cast<Rank>(size());
    return;
  }
  const auto owner = [&](Rank rank) { return partitioner_.Owner(partitioner_.Id(Code(rank))); };
  for (Rank rank = 0; rank < size(); ++rank) ++first_places_[owner(rank) + 1];
  std::partial_sum(first_places_.begin(), first_places_.end(), first_places_.begin());
  places_ = Table<Rank>(scratch, size());
  ranks_ = Table<Rank>(scratch, size());
  std::vector<Rank> next = first_places_;
  for (Rank rank = 0; rank < size(); ++rank) {
    places_[rank] = next[owner(rank)]++;
    ranks_[places_[rank]] = rank;
  }
}

std::string NodeOrder::Describe(Rank rank) const {
  return DescribeKey(names_, index_.keys()[rank]);
}

uint64_t NodeOrder::Identity(Rank rank) const {
  if (!named()) return partitioner_.Id(Code(rank));
  return IdSpeltBy(Name(rank)).value_or(NameTable::Hash(Name(rank)));
}

std::string DescribeKey(const NameTable& names, int64_t key) {
  return static_cast<uint64_t>(key) < names.size() ? Quoted(names[key]) : Text(key);
}

void FailMissingNode(const std::string& what, const NameTable& names, int64_t key) {
  Fail(ErrorCode::kNotFound, what, " names node ", DescribeKey(names, key),
       ", which is not among the nodes; to go on, pass --missing-nodes drop or create (in C++, "
       "`missing_nodes`)");
}

NodeRows::NodeRows(Scratch& scratch, const RowLog& log, const NodeOrder& order, RowRules rules)
    : log_(log),
      rows_after_(scratch, order.size()),
      earlier_rows_after_(scratch, rules.repeats ? log.size() : 0) {
  CheckNodeCount(log.size());
  const std::span<const int64_t> keys = log.keys();
  for (uint64_t row = 0; row < keys.size(); ++row) {
    const Rank rank = order.index().Find(keys[row]);
    if (rank == kNoRank) {
      if (!rules.drop_unknown)
        FailMissingNode(log.Where(row) + "the row", order.names(), keys[row]);
      ++dropped_;
    } else if (Has(rank) && !rules.repeats) {
      const std::string first = Where(rank);
      Fail(ErrorCode::kInvalidArgument, log.Where(row), "node ", order.Describe(rank),
           " is given twice", first.empty() ? "" : "; the first is at ",
           first.substr(0, first.rfind(':')));
    } else {
      if (rules.repeats) earlier_rows_after_[row] = rows_after_[rank];
      rows_after_[rank] = static_cast<uint32_t>(row + 1);
    }
  }
}

void NodeRows::Read(Rank rank, int feature, ValueVisitor visit) const {
  for (uint32_t after = rows_after_[rank]; after != 0;) {
    UnpackFeature(log_.Values(log_.handles[after - 1]), feature, visit);
    after = earlier_rows_after_.empty() ? 0 : earlier_rows_after_[after - 1];
  }
}

}  // namespace gannet::internal
