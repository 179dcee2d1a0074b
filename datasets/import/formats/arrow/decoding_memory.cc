#include "datasets/import/formats/arrow/decoding_memory.h"

#include <new>
#include <utility>

namespace gannet::internal {
namespace {

constexpr std::align_val_t kArrowAlignment{64};
constexpr size_t kLargeBlockBytes = size_t{256} << 10;

}  // namespace

std::byte* BoundedMemory::Allocate(const std::string& file, size_t bytes) {
  const auto size = static_cast<int64_t>(bytes);
  const std::lock_guard lock(mutex_);
  unpacker_.CheckFits(file, size);  // So that the sum cannot overflow.
  unpacker_.CheckFits(file, held_ + size);
  // Tables are read before anything is sorted, so some of the sort's share is free.
  const bool past_allowance = std::cmp_greater(held_ + size, scratch_.sort_bytes() / 2);
  std::byte* data = nullptr;
  if (bytes >= kLargeBlockBytes && past_allowance) {
    Pages pages(scratch_, bytes);
    data = pages.data();
    large_blocks_.emplace(data, std::move(pages));
  } else {
    data = static_cast<std::byte*>(::operator new(bytes, kArrowAlignment));
  }
  held_ += size;
  return data;
}

void BoundedMemory::Free(std::byte* data, size_t bytes) {
  const std::lock_guard lock(mutex_);
  held_ -= static_cast<int64_t>(bytes);
  if (large_blocks_.erase(data) == 0) ::operator delete(data, kArrowAlignment);
}

}  // namespace gannet::internal
