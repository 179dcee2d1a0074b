#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <vector>

#include "base/files.h"
#include "gannet/array.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {

// Streams sections into a new, read-only file, one after another.
class FileWriter {
 public:
  explicit FileWriter(const std::filesystem::path& path);

  // Ends the section before.
  void Begin(SectionId id, uint64_t element_bytes, uint32_t flags = kSectionRequired);
  void Append(std::span<const std::byte> bytes);
  // Whole blocks of zeros become holes in the file.
  void AppendZeros(uint64_t bytes);

  // Sections start aligned, so an element never straddles the end of the buffer.
  template <class T>
  void Put(T element) {
    std::memcpy(pending() + used_, &element, sizeof(T));
    used_ += sizeof(T);
    if (used_ == kHugePage) Flush();
  }

  // A whole section, of value(0) to value(count - 1).
  template <class T, class Value>
  void Write(SectionId id, uint64_t count, const Value& value) {
    Begin(id, sizeof(T));
    for (uint64_t i = 0; i < count; ++i) Put(static_cast<T>(value(i)));
  }

  static bool IsNarrow(uint64_t largest_index) { return largest_index <= UINT32_MAX; }

  // The same for an IndexColumn, whose values are at most `largest`.
  template <class Value>
  void WriteIndices(SectionId id, uint64_t count, uint64_t largest, const Value& value) {
    if (IsNarrow(largest)) {
      Write<uint32_t>(id, count, value);
    } else {
      Write<uint64_t>(id, count, value);
    }
  }

  // Completes and syncs the file, and returns its digest.
  uint64_t Finish();

 private:
  uint64_t size() const { return flushed_ + used_; }
  void EndSection();
  void Flush();
  void WriteHeldBack();
  std::byte* pending() { return buffer_.data() + sizeof(FileHeader); }

  OutputFile file_;
  // Starts with as many flushed bytes as the header has, which are held back from the file. So
  // each write is a whole huge page of the file, and the page cache can keep it as one.
  Array<std::byte> buffer_;
  uint64_t used_ = 0;
  uint64_t flushed_ = 0;
  std::vector<SectionEntry> sections_;
  std::vector<uint64_t> checksums_;
};

}  // namespace gannet::internal
