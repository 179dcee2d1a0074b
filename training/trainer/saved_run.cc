#include "training/trainer/saved_run.h"

#include <optional>

#include "base/fail.h"
#include "base/files.h"
#include "training/settings/edge_recipe.h"
#include "training/settings/settings_table.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

std::optional<RunRecord> ReadIfThere(const fs::path& file) {
  std::error_code error;
  if (!exists(file, error) && !error) return std::nullopt;
  return ParseRunRecord(MappedFile(file).text(), file);
}

// A training writes its weights after its last checkpoint. So weights that are not that
// checkpoint's best are an earlier training's, unless someone has edited them.
bool AreOutdated(const RunRecord& weights, const RunRecord& checkpoint) {
  if (weights.settings != checkpoint.settings) return true;
  return !weights.edited && weights.model != checkpoint.best();
}

FittedEncoders EncodersOf(const SavedRun& run) {
  FittedEncoders fitted{.description = run.config.encoders};
  const std::string prefix = Text(kEncoderModule, ".");
  for (const auto& [name, tensor] : run.weights) {
    if (!name.starts_with(prefix)) continue;
    fitted.tensors[name.substr(prefix.size())] = AsVector<double>(tensor);
  }
  return fitted;
}

}  // namespace

SavedRun RunIn(const RunRecord& record, const fs::path& file, std::shared_ptr<const Task> task) {
  return {.folder = file.parent_path(),
          .file = file,
          .settings = record.settings,
          .config = DecodeConfig(record, file, std::move(task)),
          .weights = record.best(),
          .progress = record.progress,
          .notes = record.notes};
}

void ReadInputsOf(const Graph& graph, SavedRun& run, const fs::path& cache) {
  if (run.config.IsAuto())
    run.config.inputs =
        std::make_shared<EncodedGraph>(graph, EncodersOf(run), std::span<const Link>(), cache);
}

void ReadEdgesOf(const Graph& graph, SavedRun& run, bool hold_out) {
  EdgeSetOptions options = EdgeOptionsOf(run.config);
  if (!hold_out) options.split = EdgeSplit::kNone;
  SetEdges(EdgeSet(graph, options, EncodersOf(run)), run.config);
}

SavedRun ReadRun(const fs::path& folder, const Log& log, const std::shared_ptr<const Task>& task) {
  std::optional<RunRecord> weights = ReadIfThere(folder / kWeightsFile);
  const std::optional<RunRecord> checkpoint = ReadIfThere(folder / kCheckpointFile);
  if (checkpoint && (!weights || AreOutdated(*weights, *checkpoint))) {
    const int64_t step = checkpoint->progress.step;
    if (log) log(Text("the run has not finished; using its checkpoint of step ", step));
    return RunIn(*checkpoint, folder / kCheckpointFile, task);
  }
  if (weights) {
    if (checkpoint) {
      weights->progress = checkpoint->progress;
      weights->notes = checkpoint->notes;
    }
    return RunIn(*weights, folder / kWeightsFile, task);
  }
  Fail(ErrorCode::kNotFound, folder, " is not a run: it has no ", kWeightsFile,
       "; make one with gannet train -o");
}

}  // namespace gannet::internal
