#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gannet::internal {

inline constexpr size_t kHugePage = size_t{2} << 20;

// Throws for a failed system call, with the cause from errno: "cannot ACTION PATH: CAUSE".
[[noreturn]] void FailOnFile(std::string_view action, const std::filesystem::path& path);

void MakeFolders(const std::filesystem::path& folder);

// Both follow links, and are false for a path that cannot be reached.
bool Exists(const std::filesystem::path& path);
bool IsSameFile(const std::filesystem::path& one, const std::filesystem::path& other);

// Which file it is, and what writing to it changes.
struct FileState {
  dev_t device = 0;
  ino_t inode = 0;
  int64_t size = 0;
  int64_t modified_ns = 0;
};
std::optional<FileState> FileStateAt(const std::filesystem::path& path);

// A regular file, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const std::byte* data() const { return static_cast<const std::byte*>(data_); }
  size_t size() const { return size_; }
  std::string_view text() const { return {static_cast<const char*>(data_), size_}; }
  const FileState& state_when_mapped() const { return state_; }

  // A hint for a large file that is read at random, and so is bound by page walks.
  void PreferHugePages() const;

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
  FileState state_;
};

// A file of more than `limit` bytes is an error.
std::string ReadFile(const std::filesystem::path& path, size_t limit);

// Returns false, with errno set, unless it wrote all of them.
bool WriteAll(int descriptor, uint64_t offset, std::span<const std::byte> bytes);

// A new file. Bytes that are never written read as zeros.
class OutputFile {
 public:
  // The umask applies to `mode`.
  explicit OutputFile(std::filesystem::path path, mode_t mode = 0666);
  // Takes over an open file, which messages call `path`.
  OutputFile(int descriptor, std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  int descriptor() const { return descriptor_; }

  void WriteAt(uint64_t offset, std::span<const std::byte> bytes);
  // After what was appended before.
  void Append(std::string_view text);
  // Lets the disk start on a range that is complete, so that Sync has less to wait for.
  void StartSync(uint64_t offset, uint64_t bytes);
  void Sync() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
  uint64_t appended_ = 0;
};

// Waits until a file, or the list of a folder's entries, is on the disk.
void SyncPath(const std::filesystem::path& path);

// The absolute form of a path that a user typed, with links resolved and no slash at the end.
std::filesystem::path Resolve(const std::filesystem::path& path);

}  // namespace gannet::internal
