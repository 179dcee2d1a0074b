#pragma once

#include <cstdint>
#include <optional>

#include "graph_engine/shard/shard.h"
#include "graph_engine/store/column.h"

namespace gannet::internal {

// One feature of one shard. An item is a node's row or an edge's index.
class FeatureColumn {
 public:
  FeatureColumn(const StoredFile& file, Scope scope, int number, const FeatureInfo& info);

  ValueView Read(uint64_t item, std::optional<Time> time = std::nullopt) const;

  // Calls visit(value, created, removed) for every stored value of the item.
  template <class Visitor>
  void ForEachValue(uint64_t item, const Visitor& visit) const {
    if (!Stores(item)) return;
    item -= first_item_;
    for (uint64_t i = versions_.Or(item, item); i < versions_.Or(item + 1, item + 1); ++i) {
      visit(Record(i), created_.Or(i, kAlways), removed_.Or(i, kNever));
    }
  }

 private:
  // A feature of some types is stored only for a range of items.
  bool Stores(uint64_t item) const { return item - first_item_ < items_; }
  ValueView Missing() const { return {missing_.data(), nullptr, dense_width_}; }
  ValueView Record(uint64_t record) const;
  std::optional<uint64_t> Version(uint64_t item, std::optional<Time> time) const;

  int64_t dense_width_;  // 0 for the other kinds.
  bool temporal_;
  uint64_t first_item_ = 0;
  uint64_t items_ = UINT64_MAX;
  Array<std::byte> missing_;
  IndexColumn versions_;
  Column<Time> created_;
  Column<Time> removed_;
  IndexColumn offsets_;
  RawColumn indices_;
  RawColumn values_;
};

}  // namespace gannet::internal
