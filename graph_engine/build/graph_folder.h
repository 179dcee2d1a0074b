#pragma once

#include <filesystem>

#include "base/temporary_folder.h"

// How a new graph reaches its folder.
namespace gannet::internal {

// Throws unless a graph may be written there. Replacing removes all that the folder holds, so that
// must be a stored graph and nothing else.
void CheckTarget(const std::filesystem::path& folder, bool force);

// A new folder `to`, for a graph that is made from the one in `from`, lets in nobody who cannot
// read that one.
void MakeFolderAsPrivate(const std::filesystem::path& from, const std::filesystem::path& to);

// A hidden folder for the files of a new graph. A target that exists keeps its permissions.
class DraftGraph {
 public:
  DraftGraph(std::filesystem::path target, bool force);

  const std::filesystem::path& path() const { return path_; }

  // The graph appears whole or not at all.
  void Publish() const;

 private:
  void MoveIntoEmptyTarget() const;
  void ReplaceTarget() const;
  void PutTargetsFolderBack() const;

  std::filesystem::path target_;
  bool force_;
  bool inside_target_;
  TemporaryFolder staging_;
  std::filesystem::path path_;
};

}  // namespace gannet::internal
