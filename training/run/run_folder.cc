#include "training/run/run_folder.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/fail.h"
#include "base/files.h"
#include "training/report/report.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

struct RunFile {
  const char* name;
  std::string_view mark;  // What every such file that a run wrote holds.
};

constexpr std::array kRunFiles{
    RunFile{kCheckpointFile, kRunKey},     RunFile{kWeightsFile, kRunKey},
    RunFile{kTrainingDataFile, kRunKey},   RunFile{kMetricsFile, R"({"epoch":1,"loss":)"},
    RunFile{kReportFile, kReportTitleEnd}, RunFile{kTuningFile, kTuningKey}};

bool IsEmptyOrMarked(const fs::path& path, std::string_view mark) {
  if (!is_regular_file(path)) return false;
  const MappedFile file(path);
  return file.size() == 0 || file.text().find(mark) != std::string_view::npos;
}

}  // namespace

std::unique_ptr<FolderLock> TakeFolder(const fs::path& folder) {
  MakeFolders(folder);
  if (access(folder.c_str(), W_OK) != 0) FailOnFile("write in", folder);
  auto lock = std::make_unique<FolderLock>(folder);
  if (lock->held_by_another()) {
    Fail(ErrorCode::kAlreadyExists, "another trainer is at work in ", folder);
  }
  return lock;
}

bool HoldsRun(const fs::path& folder) {
  bool holds = false;
  for (const auto& [name, mark] : kRunFiles) {
    if (!Exists(folder / name)) continue;
    if (!IsEmptyOrMarked(folder / name, mark)) {
      Fail(ErrorCode::kAlreadyExists, folder / name, " was not written by a training run, ",
           "and this run would replace it; move that file, or choose another folder");
    }
    holds = true;
  }
  return holds;
}

void RefuseOccupiedFolder(const fs::path& folder) {
  Fail(ErrorCode::kAlreadyExists, folder, " already holds a run; choose another folder, ",
       "continue it with --resume, or replace it with --force");
}

bool IsFileOfRun(const fs::path& path, const fs::path& folder) {
  return std::ranges::any_of(
      kRunFiles, [&](const RunFile& file) { return Resolve(path) == Resolve(folder / file.name); });
}

}  // namespace gannet::internal
