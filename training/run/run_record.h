#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "gannet/run.h"
#include "training/run/run_folder.h"
#include "training/run/safetensors.h"

// What a run folder's two safetensors files hold. docs/runs.md specifies it.
namespace gannet::internal {

using Settings = std::map<std::string, std::string>;

// The setting that pins the graph's content. Not every stored run has it.
inline constexpr const char* kFingerprintSetting = "graph_fingerprint";
inline constexpr const char* kOtherGraph =
    ": it was trained on a graph with other nodes, edges, features, labels or splits; give that "
    "graph, or start a new run";

struct RunRecord {
  Settings settings;
  Settings notes;
  std::string launch;
  Progress progress;
  StoredTensors model;
  StoredTensors optimizer;
  StoredTensors kept;
  bool edited = false;  // The file has no checksum.

  const StoredTensors& best() const { return kept.empty() ? model : kept; }
};

void WriteCheckpoint(const RunRecord& record, const std::filesystem::path& file);
// Only the settings and the model, whose tensors go by their own names.
void WriteRunWeights(const RunRecord& record, const std::filesystem::path& file);
// From either kind of file.
RunRecord ParseRunRecord(std::string_view bytes, const std::filesystem::path& file);

// The shortest text that reads back as the same number.
std::string NumberText(double number);

}  // namespace gannet::internal
