#include "base/publish.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "base/fail.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

// Returns false if the model has such a list and `path` cannot take it.
bool CopyAccessList(const fs::path& model, const fs::path& path, const char* name) {
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(model.c_str(), name, list.data(), list.size());
  if (size > 0) return setxattr(path.c_str(), name, list.data(), size, 0) == 0;
  removexattr(path.c_str(), name);  // It may have inherited one from its folder.
  return true;
}

// NFS and some other file systems take no flags with a rename.
bool FlagsAreUnsupported() { return errno == EINVAL || errno == ENOSYS; }

}  // namespace

void CopyAccess(const fs::path& model, const fs::path& path) {
  struct stat wanted{};
  if (stat(model.c_str(), &wanted) != 0) return;
  const bool same_group = chown(path.c_str(), wanted.st_uid, wanted.st_gid) == 0 ||
                          chown(path.c_str(), static_cast<uid_t>(-1), wanted.st_gid) == 0;
  const bool same_lists = CopyAccessList(model, path, "system.posix_acl_access") &&
                          CopyAccessList(model, path, "system.posix_acl_default");
  mode_t mode = wanted.st_mode & ALLPERMS;
  if (!same_group || !same_lists) mode &= ~static_cast<mode_t>(S_IRWXG);
  // A file system without modes refuses, and gives every file the same one.
  struct stat got{};
  if (chmod(path.c_str(), mode) != 0 &&
      (stat(path.c_str(), &got) != 0 || got.st_mode != wanted.st_mode)) {
    FailOnFile("keep the permissions of", model);
  }
}

void MoveToFreePlace(const fs::path& path, const fs::path& target) {
  if (renameat2(AT_FDCWD, path.c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE) == 0) return;
  if (!FlagsAreUnsupported()) FailOnFile("write", target);
  // A link never replaces anything. Folders have none, but a rename replaces only an empty one.
  if (link(path.c_str(), target.c_str()) == 0) {
    unlink(path.c_str());
    return;
  }
  if (Exists(target)) {
    errno = EEXIST;
    FailOnFile("write", target);
  }
  if (rename(path.c_str(), target.c_str()) != 0) FailOnFile("write", target);
}

void SwapFolders(const fs::path& draft, const fs::path& target) {
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) return;
  if (!FlagsAreUnsupported()) FailOnFile("replace", target);
  // The old one waits in plain sight, so that a kill between the steps does not lose it.
  const std::string old = Text(target.string(), ".replaced-", getpid());
  if (rename(target.c_str(), old.c_str()) != 0) FailOnFile("replace", target);
  if (rename(draft.c_str(), target.c_str()) == 0) {
    if (rename(old.c_str(), draft.c_str()) != 0) FailOnFile("remove", old);
    return;
  }
  const int cause = errno;
  if (rename(old.c_str(), target.c_str()) == 0) errno = cause;
  FailOnFile("replace", target);
}

DraftFile::DraftFile(const fs::path& target) : target_(Resolve(target)), file_(Open(), target) {}

int DraftFile::Open() {
  constexpr mode_t kMode = 0666;
  const fs::path folder = target_.parent_path();
  MakeFolders(folder);
  int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kMode);
  if (descriptor >= 0) return descriptor;
  const fs::path path = staging_.emplace(folder).path() / target_.filename();
  descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kMode);
  if (descriptor < 0) FailOnFile("create", target_);
  return descriptor;
}

fs::path DraftFile::StagedPath() {
  file_.Sync();
  if (staging_) return staging_->path() / target_.filename();
  fs::path path = staging_.emplace(target_.parent_path()).path() / target_.filename();
  const std::string unnamed = Text("/proc/self/fd/", file_.descriptor());
  if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    FailOnFile("write", target_);
  }
  return path;
}

void DraftFile::PublishAsNew() {
  MoveToFreePlace(StagedPath(), target_);
  staging_.reset();
  SyncPath(target_.parent_path());
}

void DraftFile::PublishOrReplace(const fs::path& sibling) {
  const fs::path draft = StagedPath();
  CopyAccess(Exists(target_) ? target_ : sibling, draft);
  if (rename(draft.c_str(), target_.c_str()) != 0) FailOnFile("write", target_);
  staging_.reset();
  SyncPath(target_.parent_path());
}

void PublishFile(const fs::path& path, std::string_view content, const fs::path& sibling) {
  DraftFile draft(path);
  draft.Append(content);
  draft.PublishOrReplace(sibling);
}

}  // namespace gannet::internal
