#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "base/files.h"
#include "base/mapping_guard.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {

// One mapped file of a stored graph. Opening checks the header and the section table; a payload
// block is checked when Check first covers it. Thread-safe.
class StoredFile {
 public:
  // With a digest, it must be that very file.
  explicit StoredFile(const std::filesystem::path& path, std::optional<uint64_t> digest = {});

  const std::byte* payload() const { return file_.data() + sizeof(FileHeader); }

  // Null when the file has no such section.
  const SectionEntry* Find(SectionId id) const;

  // Throws kDataLoss unless payload bytes [begin, end) are as they were written. begin < end.
  void Check(uint64_t begin, uint64_t end) const {
    for (uint64_t block = begin >> kBlockBits; block <= (end - 1) >> kBlockBits; ++block) {
      if (std::atomic_ref(checked_.get()[block]).load(std::memory_order_relaxed) == 0) {
        CheckBlock(block);
      }
    }
  }

  void CheckEverything() const;

  // Throws kDataLoss if another program has written other bytes into the file since it was opened.
  // A block is checked only once, so call this after reading, and before using what was read.
  void CheckUnchanged() const;

  [[noreturn, gnu::cold]] void Damaged(std::string_view why) const;

 private:
  void ReadHeader();
  void ReadSections();
  void CheckBlock(uint64_t block) const;
  bool HasChanged() const;

  std::filesystem::path path_;
  std::filesystem::path absolute_path_;
  MappedFile file_;
  MappingGuard guard_{file_};
  mutable std::atomic<int64_t> modified_ns_;  // When the file last had the right bytes.
  mutable std::atomic<bool> changed_ = false;
  FileHeader header_{};
  std::map<SectionId, SectionEntry> sections_;
  const uint64_t* checksums_ = nullptr;
  // A flag for each block. calloc leaves a large array untouched, so opening costs nothing.
  std::unique_ptr<uint8_t, decltype(&std::free)> checked_{nullptr, std::free};
};

}  // namespace gannet::internal
