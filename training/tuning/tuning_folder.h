#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "training/distributed/attempt.h"
#include "training/run/run_folder.h"
#include "training/tuning/tuning_record.h"

namespace gannet::internal {

// The files of a tuning, which only worker 0 touches.
class TuningFolder {
 public:
  TuningFolder(std::filesystem::path path, ExistingRun existing, const Attempt& attempt);

  static std::filesystem::path OfTrial(const std::filesystem::path& path, size_t trial);

  // Empty for a new tuning.
  const std::string& saved() const { return saved_; }
  void Save(const TuningRecord& record) const;

  void RemoveTrialsBut(std::optional<size_t> kept) const;
  // Makes the trial's checkpoint the folder's. An earlier call may have done so already.
  void Promote(size_t trial) const;

 private:
  bool IsOf(const Attempt& attempt) const;

  std::filesystem::path path_;
  std::unique_ptr<FolderLock> lock_;
  std::string saved_;
};

}  // namespace gannet::internal
