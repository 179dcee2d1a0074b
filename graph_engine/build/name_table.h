#pragma once

#include <cstdint>
#include <string_view>

#include "graph_engine/build/scratch.h"

namespace gannet::internal {

// Ranks are 32 bits wide while a graph is built, and one value stands for none.
inline constexpr uint64_t kMaxBuiltNodes = UINT32_MAX - 1;
void CheckNodeCount(uint64_t nodes);

// Numbers names in the order in which they first come.
class NameTable {
 public:
  explicit NameTable(Scratch& scratch) : scratch_(scratch) {}

  static uint32_t Hash(std::string_view name);
  // To find a name takes three reads, each of which needs the one before. Call these in turn, each
  // some names after the last.
  void PrefetchSlot(uint32_t hash) const;
  void PrefetchOffset(uint32_t hash) const;
  void PrefetchText(uint32_t hash) const;
  int64_t Intern(std::string_view name, uint32_t hash);

  bool Contains(std::string_view name) const {
    return size_ > 0 && slots_[SlotOf(name, Hash(name))].number_after != 0;
  }
  uint64_t size() const { return size_; }
  std::string_view operator[](uint64_t number) const {
    return {text_.data() + offsets_[number], offsets_[number + 1] - offsets_[number]};
  }

 private:
  struct Slot {
    uint32_t hash;
    uint32_t number_after;  // 0 in an empty slot.
  };

  uint64_t SlotOf(std::string_view name, uint32_t hash) const;
  // The number, plus 1, of the first name with this hash, or else 0.
  uint32_t LikelyNumberAfter(uint32_t hash) const;
  void Rehash();

  Scratch& scratch_;
  uint64_t size_ = 0;
  Table<Slot> slots_;
  Table<uint64_t> offsets_;
  Table<char> text_;
};

}  // namespace gannet::internal
