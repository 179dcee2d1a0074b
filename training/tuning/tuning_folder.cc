#include "training/tuning/tuning_folder.h"

#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/files.h"
#include "base/publish.h"

namespace gannet::internal {
namespace {

constexpr const char* kTrialFolderStart = ".trial-";

}  // namespace

TuningFolder::TuningFolder(std::filesystem::path path, ExistingRun existing, const Attempt& attempt)
    : path_(std::move(path)), lock_(TakeFolder(path_)) {
  const bool occupied = HoldsRun(path_);
  if (IsOf(attempt)) existing = ExistingRun::kResume;
  if (occupied && existing == ExistingRun::kRefuse) RefuseOccupiedFolder(path_);
  if (!occupied || existing != ExistingRun::kResume) {
    RemoveTrialsBut(std::nullopt);
  } else if (Exists(path_ / kTuningFile)) {
    saved_ = MappedFile(path_ / kTuningFile).text();
  } else {
    Fail(ErrorCode::kNotFound, "cannot resume ", path_, ": it holds a run, and no tuning");
  }
}

std::filesystem::path TuningFolder::OfTrial(const std::filesystem::path& path, size_t trial) {
  return path / Text(kTrialFolderStart, trial + 1);
}

void TuningFolder::Save(const TuningRecord& record) const {
  PublishFile(path_ / kTuningFile, EncodeTuning(record), path_ / kCheckpointFile);
}

void TuningFolder::RemoveTrialsBut(std::optional<size_t> kept) const {
  std::vector<std::filesystem::path> others;
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator(path_)) {
    const bool trial = entry.filename().string().starts_with(kTrialFolderStart);
    if (trial && (!kept || entry != OfTrial(path_, *kept))) others.push_back(entry);
  }
  for (const std::filesystem::path& other : others) remove_all(other);
}

void TuningFolder::Promote(size_t trial) const {
  for (const char* name : {kTrainingDataFile, kCheckpointFile}) {
    const std::filesystem::path file = OfTrial(path_, trial) / name;
    if (Exists(file)) PublishFile(path_ / name, MappedFile(file).text(), path_ / kCheckpointFile);
  }
  RemoveTrialsBut(std::nullopt);
}

bool TuningFolder::IsOf(const Attempt& attempt) const {
  const std::filesystem::path file = path_ / kTuningFile;
  return attempt.repeated && Exists(file) &&
         attempt.Continues(DecodeTuning(std::string(MappedFile(file).text()), file).launch);
}

}  // namespace gannet::internal
