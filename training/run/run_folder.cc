#include "training/run/run_folder.h"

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

constexpr std::array kRunFiles{RunFile{kCheckpointFile, kRunKey}, RunFile{kWeightsFile, kRunKey},
                               RunFile{kTrainingDataFile, kRunKey},
                               RunFile{kMetricsFile, R"({"epoch":1,"loss":)"},
                               RunFile{kReportFile, kReportTitleEnd}};

bool IsEmptyOrMarked(const fs::path& path, std::string_view mark) {
  if (!is_regular_file(path)) return false;
  const MappedFile file(path);
  return file.size() == 0 || file.text().find(mark) != std::string_view::npos;
}

}  // namespace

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

bool IsFileOfRun(const fs::path& path, const fs::path& folder) {
  return std::ranges::any_of(
      kRunFiles, [&](const RunFile& file) { return Resolve(path) == Resolve(folder / file.name); });
}

}  // namespace gannet::internal
