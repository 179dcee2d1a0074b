#pragma once

#include <filesystem>

#include "training/run/run_record.h"
#include "training/settings/config.h"

namespace gannet::internal {

// A model that `gannet train` left in a folder.
struct SavedRun {
  std::filesystem::path folder;
  std::filesystem::path file;  // That the weights are from.
  Settings settings;
  TrainConfig config;
  StoredTensors weights;
  // Both are empty if the folder has no checkpoint.
  Progress progress;
  Settings notes;
};

// The best weights in a checkpoint or a file of weights. `task` is needed if the run's task is not
// a built-in one.
SavedRun RunIn(const RunRecord& record, const std::filesystem::path& file,
               std::shared_ptr<const Task> task = nullptr);

// The part of a model whose buffers are its fitted encoders.
inline constexpr const char* kEncoderModule = "encoders";

// The note that names the class, of two, that fewer training examples have.
inline constexpr const char* kRarerClassNote = "rarer_class";

// Gives the run's config its `inputs` on this graph, if the run has encoders. `cache` is as in
// EncodedGraph.
void ReadInputsOf(const Graph& graph, SavedRun& run, const std::filesystem::path& cache = {});
// The same for a run on edges, which are divided as in training only with `hold_out`.
void ReadEdgesOf(const Graph& graph, SavedRun& run, bool hold_out);

// The best weights of the newest training in the folder. They are in its checkpoint if that
// training has not finished.
SavedRun ReadRun(const std::filesystem::path& folder, const Log& log,
                 const std::shared_ptr<const Task>& task);

}  // namespace gannet::internal
