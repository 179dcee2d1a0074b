#pragma once

#include <filesystem>
#include <memory>

#include "base/temporary_folder.h"

// The files of a run folder. docs/runs.md specifies them.
namespace gannet::internal {

inline constexpr const char* kCheckpointFile = "checkpoint.safetensors";
inline constexpr const char* kWeightsFile = "weights.safetensors";
inline constexpr const char* kTrainingDataFile = "training-data.safetensors";
inline constexpr const char* kMetricsFile = "metrics.jsonl";
inline constexpr const char* kReportFile = "report.html";
inline constexpr const char* kTuningFile = "tuning.json";

// In the metadata of each of a run's safetensors files.
inline constexpr const char* kRunKey = "gannet_run";
// The key of the version in tuning.json.
inline constexpr const char* kTuningKey = "gannet_tuning";

// Creates a run's folder and keeps other trainers out of it, on file systems that have locks.
std::unique_ptr<FolderLock> TakeFolder(const std::filesystem::path& folder);

// Whether the folder has any of the files above. If one of them was not written by a run, it is
// someone's own work, and this throws kAlreadyExists.
bool HoldsRun(const std::filesystem::path& folder);

[[noreturn]] void RefuseOccupiedFolder(const std::filesystem::path& folder);

// Whether `path` is, or would become, one of that run's files.
bool IsFileOfRun(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace gannet::internal
