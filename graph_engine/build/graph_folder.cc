#include "graph_engine/build/graph_folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/publish.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

// Their names in descending order, which puts a manifest after its shards. Drafts are left out.
std::vector<fs::path> EntriesOf(const fs::path& folder) {
  std::vector<fs::path> names;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (!TemporaryFolder::IsOne(path)) names.push_back(path.filename());
  }
  std::ranges::sort(names, std::greater());
  return names;
}

}  // namespace

void CheckTarget(const fs::path& folder, bool force) {
  TemporaryFolder::RemoveAbandoned(folder.parent_path());
  if (!Exists(folder)) return;
  std::error_code error;
  if (!is_directory(folder, error)) {
    Fail(ErrorCode::kAlreadyExists, folder, " exists and is not a folder; choose another");
  }
  const std::vector<fs::path> names = EntriesOf(folder);
  for (const fs::path& name : names) {
    if (!IsGraphFileName(name) || is_directory(folder / name, error)) {
      Fail(ErrorCode::kAlreadyExists, folder, " holds ", name,
           ", which is not part of a stored graph; choose a new or empty folder");
    }
  }
  if (!force && !names.empty()) {
    Fail(ErrorCode::kAlreadyExists, folder,
         " already holds a graph; choose another folder, or replace it with --force (in code, "
         "`force`)");
  }
}

void MakeFolderAsPrivate(const fs::path& from, const fs::path& to) {
  const auto allows = [](const fs::path& path, fs::perms right) {
    return (fs::status(path).permissions() & right) == right;
  };
  if (allows(from, fs::perms::others_exec) &&
      allows(from / kManifestFile, fs::perms::others_read) &&
      allows(from / ShardFileName(0), fs::perms::others_read)) {
    return;
  }
  MakeFolders(to.parent_path());
  // The copy may get another group than the original's, so only its owner is let in.
  if (mkdir(to.c_str(), S_IRWXU) != 0 && errno != EEXIST) FailOnFile("create the folder", to);
}

// An empty folder stays the one that it is, for it may be a shell's own, or a mount point. Files
// that are made inside it also get the group and the access lists that it hands down.
DraftGraph::DraftGraph(fs::path target, bool force)
    : target_(std::move(target)),
      force_(force),
      inside_target_(Exists(target_) && EntriesOf(target_).empty()),
      staging_(inside_target_ ? target_ : target_.parent_path()),
      path_(staging_.path() / "graph") {
  MakeFolders(path_);
}

void DraftGraph::Publish() const {
  CheckTarget(target_, force_);
  SyncPath(path_);
  if (inside_target_) {
    MoveIntoEmptyTarget();
  } else if (Exists(target_)) {
    ReplaceTarget();
  } else {
    try {
      MoveToFreePlace(path_, target_);
    } catch (const Error& error) {  // Another writer may have come first.
      if (error.code() != ErrorCode::kAlreadyExists) throw;
      CheckTarget(target_, force_);
      ReplaceTarget();
    }
  }
  SyncPath(inside_target_ ? target_ : target_.parent_path());
}

// A graph is there once its manifest is. Of two writers, only one can place the first shard.
void DraftGraph::MoveIntoEmptyTarget() const {
  std::vector<fs::path> names = EntriesOf(path_);
  std::reverse(names.begin(), names.end() - 1);
  for (const fs::path& name : names) {
    if (name == kManifestFile) SyncPath(target_);
    MoveToFreePlace(path_ / name, target_ / name);
  }
}

void DraftGraph::ReplaceTarget() const {
  constexpr fs::perms kWrite =
      fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  const std::vector<fs::path> old_names = EntriesOf(target_);
  for (const fs::path& name : EntriesOf(path_)) {
    if (old_names.empty()) break;
    CopyAccess(target_ / (Exists(target_ / name) ? name : old_names.front()), path_ / name);
    std::error_code ignored;
    fs::permissions(path_ / name, kWrite, fs::perm_options::remove, ignored);
  }
  CopyAccess(target_, path_);
  const bool working_folder = IsSameFile(target_, ".");
  SwapFolders(path_, target_);
  if (working_folder) PutTargetsFolderBack();
}

// The user's shell is in the folder that was swapped out. That folder gets links to the new files,
// and is swapped in again, so that the target holds a whole graph all the while.
void DraftGraph::PutTargetsFolderBack() const {
  std::error_code error;
  for (const fs::path& name : EntriesOf(path_)) fs::remove(path_ / name, error);
  for (const fs::path& name : EntriesOf(target_)) {
    fs::create_hard_link(target_ / name, path_ / name, error);
    if (error) return;
  }
  SyncPath(path_);
  SwapFolders(path_, target_);
}

}  // namespace gannet::internal
