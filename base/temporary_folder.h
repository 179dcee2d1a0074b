#pragma once

#include <filesystem>

namespace gannet::internal {

// Tries to take a folder's lock, and holds it until destruction or the end of the process.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // Both are false on a file system without locks.
  bool held() const { return held_; }
  bool held_by_another() const { return held_by_another_; }

 private:
  int descriptor_;
  bool held_ = false;
  bool held_by_another_ = false;
};

// A new hidden folder in `parent`, which only its owner can enter. It is removed with its content
// on destruction or, if the process is killed, when the next one is made in `parent`.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

  static bool IsOne(const std::filesystem::path& path);
  // Removes those in `parent` whose processes were killed.
  static void RemoveAbandoned(const std::filesystem::path& parent);

 private:
  std::filesystem::path path_;
  FolderLock lock_;
};

}  // namespace gannet::internal
