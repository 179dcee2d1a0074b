#include "graph_engine/build/name_table.h"

#include <algorithm>

#include "base/fail.h"
#include "base/prefetch.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kFirstSize = 1024;

uint64_t FirstSlot(uint32_t hash, uint64_t slots) { return (hash * (slots / 2)) >> 31; }

}  // namespace

void CheckNodeCount(uint64_t nodes) {
  if (nodes <= kMaxBuiltNodes) return;
  Fail(ErrorCode::kResourceExhausted, "a graph may have up to ", kMaxBuiltNodes, " nodes");
}

uint32_t NameTable::Hash(std::string_view name) {
  return static_cast<uint32_t>(Checksum(std::as_bytes(std::span(name))));
}

void NameTable::PrefetchSlot(uint32_t hash) const {
  Prefetch(slots_.data() + FirstSlot(hash, slots_.size()));
}

void NameTable::PrefetchOffset(uint32_t hash) const {
  if (const uint32_t after = LikelyNumberAfter(hash)) Prefetch(&offsets_[after - 1]);
}

void NameTable::PrefetchText(uint32_t hash) const {
  if (const uint32_t after = LikelyNumberAfter(hash)) Prefetch(text_.data() + offsets_[after - 1]);
}

uint32_t NameTable::LikelyNumberAfter(uint32_t hash) const {
  if (slots_.empty()) return 0;
  uint64_t slot = FirstSlot(hash, slots_.size());
  while (slots_[slot].number_after != 0 && slots_[slot].hash != hash)
    slot = (slot + 1) & (slots_.size() - 1);
  return slots_[slot].number_after;
}

uint64_t NameTable::SlotOf(std::string_view name, uint32_t hash) const {
  for (uint64_t slot = FirstSlot(hash, slots_.size());; slot = (slot + 1) & (slots_.size() - 1)) {
    const Slot found = slots_[slot];
    if (found.number_after == 0 || (found.hash == hash && (*this)[found.number_after - 1] == name))
      return slot;
  }
}

int64_t NameTable::Intern(std::string_view name, uint32_t hash) {
  if (2 * size_ >= slots_.size()) Rehash();
  const uint64_t slot = SlotOf(name, hash);
  if (slots_[slot].number_after != 0) return slots_[slot].number_after - 1;
  CheckNodeCount(size_ + 1);
  offsets_.GrowTo(scratch_, std::max(kFirstSize, size_ + 2));
  text_.GrowTo(scratch_, std::max(kFirstSize, offsets_[size_] + name.size()));
  name.copy(text_.data() + offsets_[size_], name.size());
  offsets_[size_ + 1] = offsets_[size_] + name.size();
  slots_[slot] = {hash, static_cast<uint32_t>(size_ + 1)};
  return static_cast<int64_t>(size_++);
}

void NameTable::Rehash() {
  Table<Slot> larger(scratch_, std::max(kFirstSize, 2 * slots_.size()));
  for (const Slot entry : slots_) {
    if (entry.number_after == 0) continue;
    uint64_t slot = FirstSlot(entry.hash, larger.size());
    while (larger[slot].number_after != 0) slot = (slot + 1) & (larger.size() - 1);
    larger[slot] = entry;
  }
  slots_ = std::move(larger);
}

}  // namespace gannet::internal
