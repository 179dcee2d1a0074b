#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "base/files.h"
#include "base/temporary_folder.h"

// How files and folders reach their places: whole or not at all, durably, and no more readable than
// what they replace.
namespace gannet::internal {

// Gives `path` the mode, owner, group and access lists of `model`, if that exists. Where this user
// cannot give it that group, its own group gets no rights.
void CopyAccess(const std::filesystem::path& model, const std::filesystem::path& path);

// Renames a file or a folder. Anything at `target` is kAlreadyExists, also if it came a moment ago.
void MoveToFreePlace(const std::filesystem::path& path, const std::filesystem::path& target);

// Exchanges two folders.
void SwapFolders(const std::filesystem::path& draft, const std::filesystem::path& target);

// A file that is written out of sight, and then takes its place. Where the file system allows, it
// has no name until then, so that not even a kill leaves it behind.
class DraftFile {
 public:
  // If `target` is a link, the draft is for the file that the link leads to.
  explicit DraftFile(const std::filesystem::path& target);

  const std::filesystem::path& target() const { return target_; }

  // Also after it is published.
  void Append(std::string_view text) { file_.Append(text); }

  void PublishAsNew();
  // It gets the permissions of the file that it replaces or, without one, those of `sibling`.
  void PublishOrReplace(const std::filesystem::path& sibling = {});

 private:
  int Open();
  std::filesystem::path StagedPath();

  std::filesystem::path target_;
  std::optional<TemporaryFolder> staging_;  // While the draft has a name there.
  OutputFile file_;
};

// Afterwards `path` holds either its old content or all of `content`.
void PublishFile(const std::filesystem::path& path, std::string_view content,
                 const std::filesystem::path& sibling = {});

}  // namespace gannet::internal
