#include "base/mapping_guard.h"

#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <cstdint>

namespace gannet::internal {

// The signal handler can take no lock, so slots form a list that only grows, and are used again.
struct MappingGuard::Slot {
  std::atomic<bool> taken = true;
  std::atomic<std::byte*> start = nullptr;
  std::atomic<size_t> size = 0;  // Set last, and cleared first.
  Slot* next = nullptr;
};

namespace {

using Slot = MappingGuard::Slot;

std::atomic<Slot*> slots = nullptr;
struct sigaction earlier_action;

bool ReplaceByZeros(const void* address) {
  for (const Slot* slot = slots; slot != nullptr; slot = slot->next) {
    const size_t size = slot->size;
    std::byte* start = slot->start;
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    if (offset >= size) continue;
    return mmap(start, size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == start;
  }
  return false;
}

void OnBusError(int number, siginfo_t* info, void* /*context*/) {
  const bool from_a_read = info->si_code > 0;
  if (from_a_read && ReplaceByZeros(info->si_addr)) return;
  // It is not ours. A read faults again when this returns, and so reaches the earlier handler.
  sigaction(number, &earlier_action, nullptr);
  if (!from_a_read) std::raise(number);
}

bool InstallHandler() {
  struct sigaction action{};
  action.sa_sigaction = OnBusError;
  action.sa_flags = SA_SIGINFO;
  return sigaction(SIGBUS, &action, &earlier_action) == 0;
}

Slot* TakeSlot() {
  for (Slot* slot = slots; slot != nullptr; slot = slot->next) {
    if (!slot->taken.exchange(true)) return slot;
  }
  auto* slot = new Slot{.next = slots};
  while (!slots.compare_exchange_weak(slot->next, slot)) {
  }
  return slot;
}

}  // namespace

MappingGuard::MappingGuard(const MappedFile& file) : slot_(TakeSlot()) {
  [[maybe_unused]] static const bool kInstalled = InstallHandler();
  slot_->start = const_cast<std::byte*>(file.data());
  slot_->size = file.size();
}

MappingGuard::~MappingGuard() {
  slot_->size = 0;
  slot_->taken = false;
}

}  // namespace gannet::internal
