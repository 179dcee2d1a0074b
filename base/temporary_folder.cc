#include "base/temporary_folder.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <string>

#include "base/files.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = ".gannet-staging-";
constexpr std::array<int64_t, 5> kLocalFileSystems{
    EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};

fs::path NewFolder(const fs::path& parent) {
  MakeFolders(parent);
  TemporaryFolder::RemoveAbandoned(parent);
  std::string name = parent / (std::string(kPrefix) + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) FailOnFile("write in", parent);
  return name;
}

// How old a folder must be before a free lock shows that its process has gone.
time_t LeastAgeInSeconds(const fs::path& folder) {
  constexpr time_t kMinute = 60;
  constexpr time_t kDay = kMinute * 60 * 24;
  // A network file system's locks on folders may not reach other machines.
  struct statfs system{};
  if (statfs(folder.c_str(), &system) != 0 ||
      std::ranges::count(kLocalFileSystems, system.f_type) == 0) {
    return kDay;
  }
  // A new one is empty until it is locked.
  std::error_code ignored;
  return is_empty(folder, ignored) ? kMinute : 0;
}

bool MayBeAbandoned(const fs::path& folder) {
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0) return false;
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid()) return false;
  const time_t age = std::max<time_t>(0, std::time(nullptr) - status.st_mtime);
  return age >= LeastAgeInSeconds(folder);
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) return;
  held_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
  held_by_another_ = !held_ && errno == EWOULDBLOCK;
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) : path_(NewFolder(parent)), lock_(path_) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool TemporaryFolder::IsOne(const fs::path& path) {
  return path.filename().string().starts_with(kPrefix);
}

void TemporaryFolder::RemoveAbandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(parent, ignored)) {
    if (!IsOne(path) || !MayBeAbandoned(path)) continue;
    const FolderLock lock(path);
    if (lock.held()) fs::remove_all(path, ignored);
  }
}

}  // namespace gannet::internal
